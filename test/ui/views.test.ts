import { expect, test } from "vitest";
import { axeFindings } from "../support/browser.ts";
import { BROKEN, MARKUP, ORDERS, REPORT, TALKER } from "./dags.ts";
import { becomes, button, describeInBrowser, link, Site, shows } from "./site.ts";

const RUN = "dags/orders/runs/manual__2026-03-13T23:00:00+00:00";

/** Each address, with something that it must show. */
const VIEWS: Record<string, string | RegExp> = {
  "./": 'dag("typo", { schedule: "0 25 * * *" })',
  "./?q=nothing": "No DAG matches",
  [RUN]: "2 upstream failed",
  [`${RUN}/tasks/load`]: "on try 2",
  [`${RUN}/tasks/load?tab=details&view=graph`]: "EACCES",
  [`${RUN}/tasks/extract?tab=details&view=gantt`]: "Catch-up window",
  [`${RUN}/tasks/clean.dedupe?tab=details&view=code`]: "Rendered fields",
  [`${RUN}/tasks/clean.shop?view=details`]: "[2]",
  [`${RUN}/tasks/publish?do=clear`]: "The run cannot recover",
  [`${RUN}/tasks/load?do=mark`]: "1 task instance in 1 run",
  "dags/orders/tasks/verify?view=backfills": "Check: rows",
  "dags/orders?do=trigger": "Whose orders to load",
  "dags/orders?do=backfill": "Runs that exist",
  "dags/report": /"join" is always skipped/,
  "dags/talker": /it has no schedule/,
  assets: "Latest events",
  backfills: "1 of 1 done",
  pools: "default_pool",
  workers: "No workers are connected",
  variables: "No variables yet",
  connections: "No connections yet",
  audit: /backfill/,
  users: "Revoke",
  nowhere: "There is no such page",
  "sign-in": "Sign in to Millrace",
};

describeInBrowser("every view", () => {
  const site = new Site(
    { "dags/orders.ts": ORDERS, "dags/report.ts": REPORT, "dags/broken.ts": BROKEN, "dags/talker.ts": TALKER },
    async (project) => {
      await project.run("run orders -s 2026-03-13 -e 2026-03-14");
      await project.run("run report");
      await project.ok("backfill create --dag-id orders --from-date 2026-03-13 --to-date 2026-03-13");
    },
  );
  const dialog = () => site.page.getByRole("dialog");
  /** As the Back button would, since loading each address afresh takes longer than all the rest. */
  const visit = (address: string) =>
    site.page.evaluate(
      `history.pushState(null, "", ${JSON.stringify(address)}); dispatchEvent(new PopStateEvent("popstate"))`,
    );

  test.for(Object.entries(VIEWS))("%s passes axe in both themes, and fits a phone", async ([address, text]) => {
    const { page } = site;
    await page.setViewportSize({ width: 1280, height: 800 });
    await page.emulateMedia({ colorScheme: "light" });
    await visit(address);
    await shows(page, text);
    await becomes(() => page.locator(".loading").count(), 0);
    expect(await axeFindings(page)).toEqual([]);
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await axeFindings(page, ["color-contrast"])).toEqual([]);
    await page.setViewportSize({ width: 375, height: 700 });
    const tooWide = await page
      .locator("html, main, .panel, .card, dialog")
      .evaluateAll((boxes) =>
        boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className || box.tagName),
      );
    expect(tooWide).toEqual([]);
  });

  test("names are text, a DAG can be paused, and a failed callback leads to its log", async () => {
    const { page } = site;
    await page.setViewportSize({ width: 1280, height: 800 });
    await page.goto("./?tag=sales");
    await shows(page, MARKUP);
    expect(await page.getByRole("switch").count()).toBe(1);
    await page.getByRole("switch", { name: "orders is active" }).click();
    await becomes(
      async () => (await site.project.json("dags list")).find(({ dag_id }) => dag_id === "orders").is_paused,
      true,
    );
    await page.getByRole("list", { name: "Failed callbacks" }).getByRole("link").click();
    await shows(page.getByRole("region", { name: "Log" }), "calling the pager");
  });

  test("a variable is added, edited without losing its secret, and deleted", async () => {
    const { page, project } = site;
    await link(page, "Variables").click();
    await button(page, "Add variable").click();
    await dialog().getByLabel("Key").fill("shop/api_token");
    await dialog().getByLabel("Value").fill("line one\nline two");
    await button(dialog(), "Add").click();
    await button(page, "Edit shop/api_token").click();
    expect(await dialog().getByLabel("Value").inputValue()).toBe("***");
    await dialog().getByLabel("Description").fill("For the shop");
    await button(dialog(), "Save").click();
    await shows(page.getByRole("table"), "For the shop");
    expect((await project.ok("variables get shop/api_token")).stdout).toBe("line one\nline two\n");
    await button(page, "Delete shop/api_token").click();
    await button(dialog(), "Delete").click();
    await shows(page, "No variables yet");
  });

  test("a connection keeps its password through an edit", async () => {
    const { page, project } = site;
    await link(page, "Connections").click();
    await button(page, "Add connection").click();
    for (const [label, text] of Object.entries({ "Connection id": "dw", Type: "postgres", Password: "s3cret-word" })) {
      await dialog().getByLabel(label).fill(text);
    }
    expect(await axeFindings(page)).toEqual([]);
    await button(dialog(), "Add").click();
    await button(page, "Edit dw").click();
    await dialog().getByLabel("Host").fill("db.example.com");
    await button(dialog(), "Save").click();
    await shows(page.getByRole("table"), "db.example.com");
    await project.ok("connections export exported.json");
    expect(JSON.parse(project.read("exported.json")).dw).toMatchObject({
      host: "db.example.com",
      password: "s3cret-word",
    });
  });

  test("a pool and an asset event are added, and the audit log says by whom", async () => {
    const { page } = site;
    await link(page, "Pools").click();
    await button(page, "Add pool").click();
    await dialog().getByLabel("Name").fill("warehouse");
    await dialog().getByLabel("Slots").fill("4");
    await button(dialog(), "Add").click();
    await shows(page.getByRole("row", { name: /warehouse/ }), "0 of 4");
    await link(page, "Assets").click();
    await button(page, "Post an event for orders_table").click();
    await button(dialog(), "Post").click();
    await shows(page, "Posted from outside");
    await link(page, "Audit log").click();
    await page.getByLabel("What").fill("pool");
    await becomes(() => page.locator("tbody tr").allInnerTexts(), [expect.stringMatching(/owner.*set pool/s)]);
  });

  test("under a path prefix, a deep link loads a lazy view, and links keep the prefix", async () => {
    const { page, project } = site;
    const base = `${site.url}/tools/millrace`;
    await page.goto("about:blank");
    await site.server.signal("SIGTERM");
    project.env.MILLRACE_BASE_URL = base;
    await site.start();
    const requested: string[] = [];
    page.on("request", (request) => requested.push(request.url()));
    await page.goto(`${base}/${RUN}?view=graph`);
    await page.getByTitle("load: failed").click();
    await shows(page, "on try 2");
    expect([page.url(), ...requested].filter((url) => !url.startsWith(`${base}/`))).toEqual([]);
  });
});
