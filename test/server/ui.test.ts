import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { hasPostgres, type Postgres, startPostgres } from "../support/postgres.ts";
import { eventually, Project, type Running } from "../support/project.ts";
import { Client, serve } from "../support/web-server.ts";
import { ended, runToEnd, SHOP } from "./shop.ts";

const RUN = "/ui/dags/orders/runs/night";

async function noticeWhere(notices: AsyncGenerator<any>, fits: (notice: any) => unknown): Promise<void> {
  for (;;) if (await fits((await notices.next()).value)) return;
}

describe.each(["SQLite", ...(hasPostgres ? ["PostgreSQL"] : [])])("the UI's endpoints on %s", (database) => {
  let postgres: Postgres | undefined;
  let project: Project;
  let api: Client;
  let running: Running;
  const get = (path: string) => api.ok(`GET ${path}`);

  async function column(dagId: string, runId: string): Promise<any> {
    const { runs, taskIds, states } = await get(`/ui/dags/${dagId}/grid`);
    const run = runs.find((one: any) => one.runId === runId);
    const cells = taskIds.map((id: string, row: number) => [id, states[Number.parseInt(run.cells[row], 36)]]);
    return { ...run, cells: Object.fromEntries(cells) };
  }

  beforeAll(async () => {
    if (database === "PostgreSQL") postgres = await startPostgres();
    project = new Project(SHOP, { MILLRACE_DATABASE_URL: await postgres?.freshDatabase() });
    ({ admin: api, running } = await serve(project));
    await api.ok("POST /ui/dags/orders/trigger", { date: "2020-01-05", runId: "night" });
    await ended(api, "orders", "night");
  });
  afterAll(async () => {
    await project.remove();
    await postgres?.stop();
  });

  test("home shows what is failing, what is blocked, and what did not load", async () => {
    await api.ok("POST /ui/dags/stuck/trigger", { runId: "held" });
    const home = await eventually(async () => {
      const home = await get("/ui/home");
      return home.blocked.length > 0 && home.failing.length > 0 && home;
    });
    expect(home).toMatchObject({
      scheduler: { healthy: true },
      failing: [{ dagId: "orders", taskId: "load", reason: expect.stringContaining("the warehouse is full") }],
      blocked: [{ runId: "held", taskId: "needs_pool", reason: expect.stringContaining("pool missing") }],
      importErrors: [{ place: { file: "broken.ts", line: 2 } }],
    });
    expect(home.dags.find(({ dagId }: any) => dagId === "orders").recentRuns[0]).toMatchObject({ runId: "night" });
  });

  test("a failed night: its column, cells, tries, log and code", async () => {
    expect(await column("orders", "night")).toMatchObject({
      cells: { extract: "success", copy: "success", load: "failed", "after.publish": "upstream_failed" },
      mapped: { copy: { success: 3 } },
    });
    const { offset } = await get(RUN);
    expect((await get(`/ui/dags/orders/grid?limit=1&offset=${offset}`)).runs).toMatchObject([{ runId: "night" }]);
    const load = await get(`${RUN}/tasks/load`);
    expect(load.tries).toMatchObject(
      [1, 2].map((tryNumber) => ({ tryNumber, report: { error: { message: "the warehouse is full" } } })),
    );
    expect(JSON.stringify(load)).not.toContain('"token"');
    expect(await get(`${RUN}/tasks/copy`)).toMatchObject({ instance: null, mapped: { success: 3 } });
    expect((await get(`${RUN}/tasks/copy?map_index=2`)).output).toEqual({ text: '"c!"', bytes: 4, truncated: false });
    expect(await get(`${RUN}/instances?state=failed`)).toMatchObject({
      total: 1,
      earlierTries: [{ taskId: "load", tryNumber: 1 }],
    });
    expect((await get("/ui/dags/orders/tasks/copy/history"))[0]).toMatchObject({ runId: "night", state: "success" });
    const page = await get(`${RUN}/tasks/extract/logs/1`);
    expect(page).toMatchObject({ text: expect.stringContaining("extracted <b>é</b>"), more: false, live: false });
    const download = await api.send(`GET ${RUN}/tasks/extract/logs/1/download`);
    expect([download.body, download.headers.get("content-disposition")]).toEqual([
      page.text,
      'attachment; filename="orders.night.extract.1.log"',
    ]);
    const { version } = await get("/ui/dags/orders");
    expect((await get(`/ui/dags/orders/code?version=${version}`)).sources["shop.ts"]).toBe(SHOP["dags/shop.ts"]);
    expect(await api.refusal(`GET /ui/dags/report/code?version=${version}`)).toMatch(/^404/);
  });

  test("a clear is previewed with its warning, and its notices lead to a green column", async () => {
    const notices = api.notices();
    expect((await notices.next()).value).toMatchObject({ everything: true });
    const clear = { runIds: ["night"], tasks: [{ taskId: "load" }] };
    expect((await api.ok("POST /ui/dags/orders/clear/preview", clear)).warnings).toMatchObject([
      { code: "cannot_recover" },
    ]);
    project.write("mended");
    const [{ key }] = (await api.ok("POST /ui/dags/orders/clear", { ...clear, downstream: true })).runs;
    await noticeWhere(
      notices,
      async ({ runKeys }) => runKeys.includes(key) && (await column("orders", "night")).state === "success",
    );
    expect((await column("orders", "night")).cells.load).toBe("success");
    await notices.return(undefined);
  });

  test("a mark shows in a finished run's column", async () => {
    await api.ok("POST /ui/dags/orders/mark", { runIds: ["night"], tasks: [{ taskId: "extract" }], state: "skipped" });
    expect((await column("orders", "night")).cells.extract).toBe("skipped");
    // These leave its end and its totals as they were.
    await api.ok("POST /ui/dags/orders/mark", { runIds: ["night"], tasks: [{ taskId: "extract" }], state: "success" });
    await api.ok("POST /ui/dags/orders/mark", { runIds: ["night"], tasks: [{ taskId: "load" }], state: "skipped" });
    expect((await column("orders", "night")).cells).toMatchObject({ extract: "success", load: "skipped" });
  });

  test("a backfill is previewed, and shows its progress", async () => {
    const form = { from: "2020-01-04", to: "2020-01-05" };
    expect(await api.ok("POST /ui/dags/orders/backfills/preview", form)).toMatchObject({
      counts: { create: 1, leave: 1 },
    });
    await api.ok("POST /ui/dags/orders/backfills", form);
    await eventually(async () => (await get("/ui/backfills"))[0].state === "completed");
    expect(await get("/ui/backfills?dag_id=orders")).toMatchObject([{ passedOver: 1, runs: { success: 1 } }]);
  });

  test("in the metrics, a skip, a reschedule and a mark are no failures", async () => {
    const run = runToEnd(api, "mixed", { dag_run_id: "once" });
    await eventually(async () => /ti_reschedules\{dag_id="mixed"\} [1-9]/.test(await get("/metrics")));
    project.write("ready");
    await run;
    await api.ok("POST /ui/dags/mixed/mark", { runIds: ["once"], tasks: [{ taskId: "waits" }], state: "failed" });
    const lines = (await get("/metrics")).trim().split("\n");
    expect(lines).toEqual(
      expect.arrayContaining([
        'airflow_ti_failures{dag_id="mixed"} 0',
        'airflow_ti_successes{dag_id="mixed"} 2',
        'airflow_ti_skips{dag_id="mixed"} 1',
        'airflow_dagrun_duration_success_bucket{dag_id="mixed",le="+Inf"} 1',
        'airflow_pool_open_slots{pool_name="default_pool"} +Inf',
        "airflow_dag_processing_import_errors 1",
        "millrace_scheduler_healthy 1",
        'airflow_ti_failures{dag_id="orders"} 2',
        'airflow_dagrun_schedule_delay_count{dag_id="tick"} 1',
      ]),
    );
    for (const line of lines)
      expect(line).toMatch(/^# (HELP|TYPE) \w+ .|^\w+(\{\w+="[^"]*"(,le="[^"]+")?\})? ([\d.e-]+|\+Inf)$/);
  });

  test("a check's warning and a callback's log", async () => {
    expect((await column("mixed", "once")).warned).toEqual(["counts"]);
    expect(await get("/ui/dags/mixed/tasks/counts/history")).toMatchObject([{ checks: [{ name: "rows", value: 3 }] }]);
    await eventually(async () => (await get("/ui/dags/mixed/runs/once/callbacks/1/log")).text.includes("told"));
    expect(await api.refusal(`GET ${RUN}/callbacks/1/log`)).toMatch(/^404/);
  });

  test("a server with no scheduler passes commands on, hears of the changes, and stops with a stream open", async () => {
    const second = project.spawn("start --no-scheduler");
    const other = new Client((await second.says(/(http\S+)\n[\s\S]*Loaded/))[1]!, {
      authorization: `Bearer ${api.headers.cookie!.split("=")[1]}`,
    });
    expect(second.stderr).not.toContain("sign-in");
    const notices = other.notices();
    await notices.next();
    await other.ok("POST /ui/dags/report/trigger", { runId: "afar" });
    await noticeWhere(notices, async () => (await other.ok("GET /ui/dags/report/runs/afar")).run.state === "success");

    await running.signal("SIGINT");
    await noticeWhere(
      notices,
      async () => (await other.ok("GET /api/v2/monitor/health")).scheduler.status === "unhealthy",
    );
    expect((await second.signal("SIGTERM")).code).toBe(0);
  });
});
