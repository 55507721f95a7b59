// Needs no test runner, so that the benchmark can use it too.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";

const onPath = (name: string) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));

/** CHROMIUM_PATH, or the first one on PATH. */
export const chromiumPath =
  process.env.CHROMIUM_PATH ?? ["chromium", "chromium-browser", "google-chrome"].flatMap(onPath).find(existsSync);

export function launchBrowser(): Promise<Browser> {
  if (chromiumPath === undefined) throw new Error("Chromium is not on PATH. Install it, or set CHROMIUM_PATH.");
  return chromium.launch({ executablePath: chromiumPath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A page with cookies of its own. `problems` gathers console errors, exceptions and requests to any other origin. */
export async function openPage(
  browser: Browser,
  url: string,
  options: BrowserContextOptions = {},
): Promise<{ page: Page; problems: string[] }> {
  const context = await browser.newContext({ baseURL: `${url}/`, viewport: { width: 1440, height: 900 }, ...options });
  const page = await context.newPage();
  const problems: string[] = [];
  page.on(
    "console",
    (message) => message.type() === "error" && problems.push(`${message.text()} ${message.location().url}`),
  );
  page.on("pageerror", (error) => problems.push(String(error.stack)));
  page.on(
    "request",
    (request) =>
      /^(?!data:)/.test(request.url()) && !request.url().startsWith(url) && problems.push(`fetched ${request.url()}`),
  );
  return { page, problems };
}

/** With a one-time link, or else with the form at the page that is open. */
export async function signIn(page: Page, as: { link: string } | { username: string; password: string }): Promise<void> {
  if ("link" in as) await page.goto(as.link);
  else {
    await page.getByLabel("Username").fill(as.username);
    await page.getByLabel("Password").fill(as.password);
    await page.getByRole("button", { name: "Sign in" }).click();
  }
  await page.getByRole("navigation", { name: "Pages" }).waitFor();
}

/** The serious and critical findings of axe, one line for each element. */
export async function axeFindings(page: Page, rules?: string[]): Promise<string[]> {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  const options = { resultTypes: ["violations"], runOnly: rules };
  const violations: axe.Result[] = await page.evaluate(
    `axe.run(${JSON.stringify(options)}).then((found) => found.violations)`,
  );
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 160)} ${failureSummary}`),
    );
}
