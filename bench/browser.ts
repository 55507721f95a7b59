import { gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { launchBrowser, openPage } from "../test/support/browser.ts";
import { medianOf } from "./measure.ts";
import type { Project } from "./project.ts";
import { runIdOf, withStore } from "./seed.ts";
import type { Site } from "./site.ts";
import type { Row } from "./table.ts";

const MIB = 2 ** 20;
const LINE_BYTES = 128;
const LOG_LINES = (64 * MIB) / LINE_BYTES;

export function storeLongLog(project: Project): Promise<void> {
  return withStore(project, async ({ runs, logs }) => {
    const [run] = await runs.list({ dagId: "wide", runIds: [runIdOf(0)] });
    const key = { runKey: run?.key ?? 0, taskId: "t0_0", mapIndex: -1, tryNumber: 1 };
    for (let line = 0; line < LOG_LINES; ) {
      const lines = Array.from({ length: MIB / LINE_BYTES }, () => `row ${++line} `.padEnd(LINE_BYTES - 1, "x"));
      await logs.append(key, Buffer.from(`${lines.join("\n")}\n`));
    }
  });
}

/** When the frame was drawn that first had such an element. It is timed in the page, to leave the driver out. */
function drawnAt(page: Page, selector: string): Promise<number> {
  return page.evaluate(`new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("nothing matched " + ${JSON.stringify(selector)})), 60000);
    const look = () => document.querySelector(${JSON.stringify(selector)})
      ? setTimeout(() => resolve(Date.now()))
      : requestAnimationFrame(look);
    requestAnimationFrame(look);
  })`);
}

const cellOf = (nth: number, state: string): string =>
  `[role=row]:has([aria-label^="t0_0, "]) [aria-colindex="${nth + 2}"][data-state=${state}]`;

async function firstLoad(page: Page): Promise<Row> {
  const scripts: Promise<Buffer>[] = [];
  page.on("response", (response) => response.url().endsWith(".js") && scripts.push(response.body()));
  await page.goto("./");
  await page.getByText("small_0").first().waitFor();
  page.removeAllListeners("response");
  const bytes = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0);
  if (bytes === 0) throw new Error("the page loaded no script");
  return { measure: "First-load JavaScript, gzipped", value: bytes / 1000, unit: "kB", goal: 250 };
}

async function gridMs(page: Page, newest: number): Promise<number> {
  await page.goto("about:blank");
  const start = Date.now();
  await page.goto("dags/wide", { waitUntil: "commit" });
  return (await drawnAt(page, cellOf(newest, "success"))) - start;
}

/** From asking for a mark until its cell is drawn. */
async function changeMs(page: Page, site: Site, nth: number): Promise<number> {
  const start = Date.now();
  const mark = { runIds: [runIdOf(nth)], tasks: [{ taskId: "t0_0" }], state: "failed" };
  const [end] = await Promise.all([drawnAt(page, cellOf(nth, "failed")), site.text("POST /ui/dags/wide/mark", mark)]);
  return end - start;
}

/** The longest wait of a timer that is always due, while the whole log is read and then searched. */
async function logStallMs(page: Page): Promise<number> {
  await page.goto(`dags/wide/runs/${runIdOf(0)}/tasks/t0_0`);
  await page.getByLabel("Search the log").waitFor();
  await page.evaluate(`{
    let last = performance.now();
    window.longestStall = 0;
    setInterval(() => {
      longestStall = Math.max(longestStall, performance.now() - last);
      last = performance.now();
    }, 4);
  }`);
  const status = page.locator(".log-tools output");
  await status.getByText(`${LOG_LINES.toLocaleString("en-US")} lines`).waitFor();
  await page.locator(".log-tools input").fill("row 300000 ");
  await status.getByText("1 of 1").waitFor();
  return page.evaluate("longestStall");
}

/** Against the DAG `wide`, which has `runs` runs of 500 tasks and the long log. */
export async function browserRows(site: Site, runs: number): Promise<Row[]> {
  const browser = await launchBrowser();
  try {
    const { page, problems } = await openPage(browser, site.url, { locale: "en-US" });
    const [name = "", value = ""] = site.cookie.split("=");
    await page.context().addCookies([{ name, value, url: site.url }]);
    const rows = [await firstLoad(page)];
    const add = (measure: string, value: number, goal: number): number =>
      rows.push({ measure, value, unit: "ms", goal });
    let marked = 0;
    add(
      `A grid of 500 tasks by ${runs.toLocaleString("en-US")} runs, on screen`,
      await medianOf(5, () => gridMs(page, runs - 1)),
      1000,
    );
    add("A change, until it shows in the grid", await medianOf(9, () => changeMs(page, site, runs - ++marked)), 200);
    add("A 64 MiB log: the page's longest stall", await logStallMs(page), 200);
    if (problems.length > 0) throw new Error(problems.join("\n"));
    return rows;
  } finally {
    await browser.close();
  }
}
