import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { pageUrl } from "../../src/model/callbacks.ts";
import { signIn } from "../support/browser.ts";
import { MARKUP, ORDERS } from "./dags.ts";
import { becomes, button, cell, describeInBrowser, link, runHeader, Site, shows } from "./site.ts";

// One story: each test goes on from where the one before it ended.
describeInBrowser("a failed night", () => {
  const site = new Site({ "dags/orders.ts": ORDERS }, (project) =>
    project.run("run orders -s 2026-03-12 -e 2026-03-14"),
  );
  const panel = () => site.page.getByRole("complementary");
  const dialog = () => site.page.getByRole("dialog");
  const highlighted = () =>
    site.page.locator("[data-planned]").evaluateAll((cells) => cells.map((cell) => cell.ariaLabel));

  test("the sign-in link leads home, where the failure leads to its cell", async () => {
    const { page } = site;
    const failing = page.getByRole("list", { name: "Failing" });
    await shows(failing, "the warehouse is read-only");
    expect(page.url()).toBe(`${site.url}/`);
    await page.evaluate("window.neverReloaded = true");
    await failing.getByRole("link").click();
    await cell(page, "publish, 2026-03-14: upstream failed").waitFor();
    await shows(page.getByRole("region", { name: "Why" }), "the warehouse is read-only");
    await shows(page.getByRole("region", { name: "Why" }), "millrace tasks clear orders");
  });

  test("each try has its log, in colour and as text, and it can be downloaded", async () => {
    const log = site.page.getByRole("region", { name: "Log" });
    await cell(site.page, "publish, 2026-03-14").click();
    await link(panel(), "Read the log of load").click();
    await shows(log, "on try 2");
    await link(panel(), "Try 1: failed").click();
    await shows(log, "on try 1");
    expect(await log.innerText()).toContain(`connected on try 1\n${MARKUP}\n`);
    expect(await log.getByText("connected", { exact: true }).getAttribute("style")).toContain("rgb(0, 187, 0)");
    const [download] = await Promise.all([
      site.page.waitForEvent("download"),
      link(panel(), "Download the log").click(),
    ]);
    expect(readFileSync(await download.path(), "utf8")).toContain("\x1b[32mconnected\x1b[0m on try 1");
  });

  test("the clear dialog lists and highlights what its boxes select", async () => {
    await link(panel(), "Clear").click();
    await shows(dialog(), "3 task instances in 1 run");
    await becomes(highlighted, [
      "load, 2026-03-14: failed",
      "verify, 2026-03-14: upstream failed",
      "publish, 2026-03-14: upstream failed",
    ]);
    await dialog().getByLabel("Past").check();
    await shows(dialog(), "9 task instances in 3 runs");
    await becomes(async () => (await highlighted()).length, 9);
    await dialog().getByLabel("Only Failed").check();
    await shows(dialog(), "3 task instances in 1 run");
    await site.page.keyboard.press("Escape");
    await becomes(highlighted, []);
  });

  test("a clear without Downstream is warned of, and the run fails again", async () => {
    site.project.write("mended");
    await link(panel(), "Clear").click();
    await dialog().getByLabel("Downstream").uncheck();
    await shows(dialog(), "The run cannot recover");
    await button(dialog(), "Clear 1 instance").click();
    await cell(site.page, "load, 2026-03-14: success").waitFor();
    await runHeader(site.page, "2026-03-14: failed").waitFor();
    await cell(site.page, "verify, 2026-03-14: upstream failed").waitFor();
  });

  test("a clear with it turns the run green, without a reload", async () => {
    await link(panel(), "Clear").click();
    await shows(dialog(), "3 task instances in 1 run");
    expect(await dialog().innerText()).not.toContain("cannot recover");
    await button(dialog(), "Clear 3 instances").click();
    await runHeader(site.page, "2026-03-14: success").waitFor();
    await cell(site.page, "publish, 2026-03-14: success").waitFor();
    expect(await site.page.evaluate("window.neverReloaded")).toBe(true);
  });

  test("a backfill is previewed, and its progress is shown", async () => {
    const { page } = site;
    await link(page, "Backfill").click();
    await dialog().getByLabel("From", { exact: true }).fill("2026-03-09");
    await dialog().getByLabel("To", { exact: true }).fill("2026-03-12");
    await shows(dialog(), "4 intervals: 3 new, 1 left alone");
    await button(dialog(), "Start 3 runs").click();
    await shows(page.getByRole("table", { name: "Backfills" }), "4 of 4 done");
    await link(page, "Grid").click();
    await runHeader(page, "2026-03-09: success").waitFor();
  });

  test("the trigger form is made from params, and its values reach the task", async () => {
    const { page } = site;
    await link(page, "Trigger").click();
    await dialog().getByLabel("region").selectOption("us");
    await dialog().getByLabel("limit").fill("0");
    await button(dialog(), "Trigger").click();
    await shows(dialog().getByRole("alert"), /limit/);
    expect(site.takeProblems()).toEqual([expect.stringContaining("400")]);
    await dialog().getByLabel("limit").fill("5");
    await button(dialog(), "Trigger").click();
    await shows(panel(), "6 success");
    await cell(page, "extract").last().click();
    await link(panel(), "Output").click();
    expect(JSON.parse(await panel().locator("pre").innerText()).params).toEqual({
      region: "us",
      limit: 5,
      dryRun: false,
    });
  });

  test("the keyboard alone unfolds a mapped task, opens an instance and marks it", async () => {
    const { page } = site;
    const press = async (keys: string) => {
      for (const key of keys.split(" ")) await page.keyboard.press(key);
    };
    await page.goto("dags/orders");
    await page.getByRole("grid").focus();
    await press("Home ArrowDown ArrowDown Space");
    await cell(page, "clean.shop[2], 2026-03-09: success").waitFor();
    await press("ArrowDown ArrowDown ArrowRight Enter");
    await panel().getByRole("heading", { name: "clean.shop[1]" }).waitFor();
    await press("m");
    await dialog().waitFor();
    await press("ArrowRight");
    await dialog().locator("button:enabled", { hasText: "Mark failed" }).waitFor();
    await press("Enter");
    await cell(page, "clean.shop[1], 2026-03-09: failed").waitFor();
    await cell(page, "clean, 2026-03-09: failed").waitFor();
    await press("Escape");
    await panel().waitFor({ state: "detached" });
  });

  test("a Viewer follows an alert's link through the sign-in form, and is offered no change", async () => {
    await site.project.ok("users create --username guest --password a-long-password --role Viewer");
    const page = await site.newPage();
    await page.goto(`${pageUrl(site.url, "orders", "backfill__2026-03-08T23:00:00+00:00", "clean.shop", 1)}&do=clear`);
    await signIn(page, { username: "guest", password: "a-long-password" });
    await page.getByRole("heading", { name: "clean.shop[1]" }).waitFor();
    const changes = /^(Clear|Mark|Trigger|Backfill|Variables|Connections|Users|Add pool)$/;
    expect(
      await page.locator("a, button").filter({ hasText: changes }).or(page.locator("dialog, [role=switch]")).count(),
    ).toBe(0);
    await link(page, "Pools").click();
    await shows(page, "default_pool");
    expect(await page.locator("main button").count()).toBe(0);
    await page.goto("variables");
    await shows(page, "This page needs the Op role");
    await button(page, "guest").click();
    await button(page, "Sign out").click();
    await page.getByLabel("Password").waitFor();
    await page.close();
  });

  test("a lost server is announced, and the page catches up when it is back", async () => {
    const { page, project } = site;
    await site.server.signal("SIGTERM");
    await shows(page, "Disconnected from the server");
    await project.ok("dags pause orders");
    await site.start();
    await shows(page, "Paused");
    await page.getByText("Disconnected from the server").waitFor({ state: "detached" });
    expect(site.takeProblems().filter((problem) => !problem.includes("net::ERR_"))).toEqual([]);
  });
});
