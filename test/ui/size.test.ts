import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { ROOT } from "../support/project.ts";
import { TALKER, WIDE } from "./dags.ts";
import { becomes, button, cell, describeInBrowser, runHeader, Site, shows } from "./site.ts";

test("the first load has under 250 kB of JavaScript, gzipped", () => {
  const built = (file: string) => readFileSync(join(ROOT, "dist/web", file));
  const scripts = String(built("index.html")).match(/assets\/[^"]+\.js/g) ?? [];
  expect(scripts).not.toEqual([]);
  expect(scripts.reduce((sum, file) => sum + gzipSync(built(file)).length, 0)).toBeLessThan(250_000);
});

describeInBrowser("what is too large to draw at once", () => {
  const site = new Site({ "dags/talker.ts": TALKER, "dags/wide.ts": WIDE }, async (project) => {
    await project.ok("start --until-idle");
    await project.ok("dags trigger talker --run-id one");
  });
  const log = () => site.page.getByRole("region", { name: "Log" });
  const linesInView = (): Promise<string[]> =>
    log().evaluate((region) => {
      const { top, bottom } = region.getBoundingClientRect();
      return [...region.querySelectorAll("[data-line]")]
        .filter((line) => line.getBoundingClientRect().bottom > top && line.getBoundingClientRect().top < bottom)
        .map((line) => line.textContent);
    });

  test("the grid starts at the newest run, draws only what is in view, and scrolls to the oldest", async () => {
    const { page } = site;
    await page.goto("dags/wide");
    await cell(page, "task_0, 2025-12-31: success").waitFor();
    expect(await page.locator("[role=gridcell]").count()).toBeLessThan(3000);
    await page.getByRole("grid").evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
    await cell(page, "task_99, 2025-01-01: success").waitFor();
    expect(await runHeader(page, "2025-12-31").count()).toBe(0);
  });

  test("a link to an old cell scrolls to it, and the time zone switch renames it", async () => {
    const { page } = site;
    await page.goto("dags/wide/runs/scheduled__2025-04-01T00:00:00+00:00/tasks/task_70");
    await becomes(
      () => page.locator("[role=gridcell][aria-selected]").getAttribute("aria-label"),
      "task_70, 2025-04-01: success",
    );
    await page.getByLabel("Time zone").focus();
    await page.getByLabel("Time zone").selectOption("America/New_York");
    await cell(page, "task_70, 2025-03-31 20:00: success").waitFor();
  });

  test("a running try's log is followed to its end", async () => {
    await site.page.goto("dags/talker/runs/one/tasks/follow");
    await shows(log(), "first words");
    await shows(log(), "Waiting for more");
    site.project.write("go");
    await shows(log(), "last words");
    await log().getByText("Waiting for more").waitFor({ state: "detached" });
  });

  test("a long log opens at its end, scrolls without a jump, and is searched whole", async () => {
    const { page } = site;
    await page.goto("dags/talker/runs/one/tasks/flood");
    await becomes(async () => (await linesInView()).at(-1), "row 300000");
    expect(await log().locator("[data-line]").count()).toBeLessThanOrEqual(400);

    const firstDrawn = await log().locator("[data-line]").first().innerText();
    await log().evaluate((region) => region.scrollTo(0, 0));
    await shows(log(), `row ${Number(firstDrawn.slice(4)) - 100}`);
    expect((await linesInView()).slice(0, 2)).toContain(firstDrawn);

    await page.getByLabel("Search the log").fill("needle");
    await shows(page, "1 of 3");
    await button(page, "Next match").click();
    await shows(page, "2 of 3");
    expect(await linesInView()).toContain("row 100007 Needle");
    expect(await log().locator("mark[aria-current]").innerText()).toBe("Needle");
  });
});
