import { expect, test } from "vitest";
import { eventually, type Project } from "../support/project.ts";
import type { Client } from "../support/web-server.ts";
import { ended, runToEnd } from "./shop.ts";

const DAG = "/api/v2/dags/orders";
const RUN = `${DAG}/dagRuns/night`;
const TASKS = `${RUN}/taskInstances`;

const column = (rows: any[], field: string) => rows.map((row) => row[field]);
const names = ({ task_instances }: any) =>
  task_instances.map(({ task_id, map_index }: any) => (map_index < 0 ? task_id : `${task_id}[${map_index}]`));

/** DAGs, runs and task instances. */
export function runSuite(tour: { api: Client; project: Project }): void {
  const get = (path: string) => tour.api.ok(`GET ${path}`);

  test("DAGs are filtered, sorted and paged", async () => {
    const ids = async (query: string) => column((await get(`/api/v2/dags?${query}`)).dags, "dag_id");
    expect(await get("/api/v2/dags?limit=2&offset=1")).toMatchObject({
      total_entries: 6,
      dags: [{ dag_id: "mixed" }, { dag_id: "orders" }],
    });
    expect(await ids("tags=sales&tags=nightly&order_by=-dag_id")).toEqual(["report", "orders"]);
    expect(await ids("tags=sales&tags=nightly&tags_match_mode=all")).toEqual(["orders"]);
    expect(await ids("dag_id_pattern=R%25r_")).toEqual(["orders", "report"]);
    expect(await ids("asset_dependency=ord&paused=False&owners=")).toEqual(["report"]);
    expect(await get(`${DAG}/details`)).toMatchObject({
      dag_run_timeout: "PT5400S",
      params: { region: { value: "eu" } },
    });
    expect((await get("/api/v2/dagTags")).tags).toEqual(["nightly", "sales"]);
    expect(column((await get(`${DAG}/tasks`)).tasks, "task_id")).toEqual(["after.publish", "copy", "extract", "load"]);
    expect(await get(`${DAG}/tasks/copy`)).toMatchObject({ is_mapped: true, downstream_task_ids: ["load"] });
  });

  test("a wrong request is refused with its cause", async () => {
    const { api } = tour;
    expect(await api.refusal("GET /api/v2/dags/ordrs")).toMatch(/^404 .*Did you mean "orders"/);
    expect(await api.refusal("GET /api/v2/dags?pausd=true")).toMatch(/^422 query.pausd: .*Did you mean "paused"/);
    expect(await api.refusal("GET /api/v2/dags?limit=-1")).toMatch(/^422 query.limit/);
    expect(await api.refusal("GET /api/v2/dags?order_by=constructor")).toMatch(/^400 Cannot order by/);
    expect(await api.refusal("GET /api/v2/dags/a%00")).toMatch(/^400 .*NUL/);
    expect(await api.refusal("GET /api/v2/nothing")).toMatch(/^404 There is no GET/);
    expect(await api.refusal(`GET ${DAG}/dagRuns?start_date_gte=03/09/2026`)).toMatch(/^422 .*ambiguous/);
    expect(await api.refusal(`POST ${DAG}/dagRuns`, "{'conf': 1}")).toMatch(/^422 .*not valid JSON/);
    expect(await api.refusal(`POST ${DAG}/dagRuns`, { config: {} })).toMatch(/^422 .*config/);
    expect(await api.refusal(`POST ${DAG}/dagRuns`, { conf: { region: 7 } })).toMatch(/^400 .*region/s);
    expect(await api.refusal(`POST ${DAG}/dagRuns`, { run_after: "2999-01-01T00:00:00Z" })).toMatch(
      /^422 body.run_after/,
    );
  });

  test("pausing", async () => {
    expect(await tour.api.ok("PATCH /api/v2/dags/loud?update_mask=is_paused", { is_paused: true })).toMatchObject({
      is_paused: true,
    });
    expect(await tour.api.ok("PATCH /api/v2/dags?dag_id_pattern=~&paused=true", { is_paused: false })).toMatchObject({
      total_entries: 1,
    });
    expect(await tour.api.refusal("PATCH /api/v2/dags", { is_paused: true })).toMatch(/^422 .*Say which DAGs/);
    expect(await get("/api/v2/dags/loud")).toMatchObject({ is_paused: false });
  });

  test("a triggered run has its date's interval, and cannot be made twice", async () => {
    const body = { dag_run_id: "night", logical_date: "2020-01-05T00:00:00Z", note: "by hand" };
    expect(await runToEnd(tour.api, "orders", body)).toMatchObject({
      state: "failed",
      data_interval_end: "2020-01-06T00:00:00+00:00",
      triggering_user_name: "owner",
      dag_versions: [{ version_number: 1 }],
    });
    expect(await tour.api.refusal(`POST ${DAG}/dagRuns`, body)).toMatch(/^409 .*already has that run/);
    const interval = {
      data_interval_start: "2019-01-01T06:00:00+00:00",
      data_interval_end: "2019-01-01T09:00:00+00:00",
    };
    const side = await runToEnd(tour.api, "orders", {
      dag_run_id: "side",
      ...interval,
      conf: { region: "us", apiToken: "t0ps3cret" },
    });
    expect(side).toMatchObject({ ...interval, conf: { region: "us", apiToken: "***" } });
    const output = await get("/api/v2/dags/orders/dagRuns/side/taskInstances/extract/xcomEntries/return_value");
    expect(output.value.used).toBe("***");
  });

  test("runs are filtered", async () => {
    const ids = async (path: string) => column((await get(path)).dag_runs, "dag_run_id");
    expect(await ids("/api/v2/dags/~/dagRuns?run_type=manual&order_by=logical_date&dag_version=1")).toEqual([
      "side",
      "night",
    ]);
    expect(await ids(`${DAG}/dagRuns?logical_date_lt=2020-01-01&run_id_pattern=ID`)).toEqual(["side"]);
    const batch = { dag_ids: ["orders"], states: ["failed"], logical_date_lte: "2020-01-05T00:00:00Z", page_limit: 1 };
    expect(await tour.api.ok("POST /api/v2/dags/~/dagRuns/list", batch)).toMatchObject({
      total_entries: 2,
      dag_runs: [{ dag_run_id: "night" }],
    });
    expect(column((await get("/api/v2/dags?last_dag_run_state=failed&dag_run_state=failed")).dags, "dag_id")).toEqual([
      "orders",
    ]);
    expect((await get("/api/v2/dagStats?dag_ids=orders")).dags[0].stats).toContainEqual({ state: "success", count: 0 });
  });

  test("task instances, tries and outputs", async () => {
    expect(names(await get(TASKS))).toEqual(["after.publish", "extract", "load", "copy[0]", "copy[1]", "copy[2]"]);
    expect(await get(`${TASKS}?queue=disk&limit=1`)).toMatchObject({ total_entries: 3 });
    expect(names(await get(`${TASKS}?task_group_id=after`))).toEqual(["after.publish"]);
    expect(names(await get(`${TASKS}/copy/listMapped?order_by=-map_index&limit=2`))).toEqual(["copy[2]", "copy[1]"]);
    const batch = { dag_run_ids: ["night", "side"], state: ["failed"] };
    expect(names(await tour.api.ok("POST /api/v2/dags/~/dagRuns/~/taskInstances/list", batch))).toEqual([
      "load",
      "load",
    ]);
    expect(await get(`${TASKS}/load`)).toMatchObject({ state: "failed", try_number: 2, max_tries: 1 });
    expect(await get(`${TASKS}/copy/1`)).toMatchObject({ state: "success", queue: "disk" });
    expect(await tour.api.refusal(`GET ${TASKS}/copy`)).toMatch(/^404 .*map indexes 0 to 2/);
    expect(column((await get(`${TASKS}/load/tries`)).task_instances, "try_number")).toEqual([1, 2]);
    expect(await get(`${TASKS}/load/dependencies`)).toEqual({ dependencies: [] });
    expect(await get(`${TASKS}/copy/2/dependencies`)).toEqual({ dependencies: [] });
    expect(await get(`${TASKS}/load/tries/1`)).toMatchObject({ state: "failed" });
    expect(await get(`${TASKS}/copy/2/tries`)).toMatchObject({
      total_entries: 1,
      task_instances: [await get(`${TASKS}/copy/2/tries/1`)],
    });
    expect(column((await get(`${TASKS}/~/xcomEntries`)).xcom_entries, "task_id")).toEqual([
      "copy",
      "copy",
      "copy",
      "extract",
    ]);
    expect((await get(`${TASKS}/extract/xcomEntries/return_value`)).value).toEqual({
      files: ["a", "b", "c"],
      at: "1970-01-01T00:00:00.000Z",
      rows: "12",
      seen: [1],
      password: "***",
    });
    expect((await get(`${TASKS}/copy/xcomEntries/return_value?map_index=1`)).value).toBe("b!");
    expect(await tour.api.refusal(`GET ${TASKS}/load/xcomEntries/return_value`)).toMatch(/^404 .*no output/);
  });

  test("a long log is the same in pages, whole, and as lines of JSON", async () => {
    await runToEnd(tour.api, "loud", { dag_run_id: "once" });
    const log = "/api/v2/dags/loud/dagRuns/once/taskInstances/floods/logs/1";
    const pages = [await get(log)];
    while (pages.at(-1).continuation_token) pages.push(await get(`${log}?token=${pages.at(-1).continuation_token}`));
    const lines = pages.flatMap(({ content }) => column(content, "event"));
    expect(pages.length).toBeGreaterThan(2);
    expect(lines.filter((line) => line.includes("é")).join()).toBe(
      Array.from({ length: 30_000 }, (_, line) => `${line} ${"é".repeat(50)}`).join(),
    );
    expect(column((await get(`${log}?full_content=true`)).content, "event").join()).toBe(lines.join());
    const ndjson = await tour.api.ok(`GET ${log}`, undefined, { accept: "application/x-ndjson" });
    expect(ndjson).toBe(lines.map((event) => `${JSON.stringify({ event })}\n`).join(""));
  });

  test("a clear is a dry run of only the failed, unless told otherwise", async () => {
    const { api } = tour;
    const clear = `POST ${DAG}/clearTaskInstances`;
    expect(names(await api.ok(clear, { dag_run_id: "night" }))).toEqual(["load", "after.publish"]);
    expect(names(await api.ok(clear, { dag_run_id: "night", only_failed: false, task_ids: [["copy", 1]] }))).toEqual([
      "copy[1]",
    ]);
    expect(await api.ok(`POST ${RUN}/clear`, {})).toMatchObject({ total_entries: 6 });
    expect(await get(`${TASKS}/load`)).toMatchObject({ state: "failed", try_number: 2 });

    tour.project.write("mended");
    await api.ok(clear, { dag_run_id: "night", dry_run: false });
    const lines = (await get(`${RUN}/wait?interval=60&result=copy&result=after.publish`)).trim().split("\n");
    expect(JSON.parse(lines.at(-1))).toEqual({
      state: "success",
      results: { copy: ["a!", "b!", "c!"], "after.publish": "published" },
    });
    expect(await get(`${TASKS}/load`)).toMatchObject({ state: "success", try_number: 3, max_tries: 3 });
  });

  test("marking", async () => {
    const { api } = tour;
    const side = `${DAG}/dagRuns/side`;
    const mark = (path: string, body: object) => api.ok(`PATCH ${side}/taskInstances/${path}`, body);
    expect(await mark("copy/dry_run", { new_state: "failed" })).toMatchObject({ total_entries: 3 });
    expect(names(await mark("copy/1/dry_run", { new_state: "failed" }))).toEqual(["copy[1]"]);
    expect((await mark("copy/1", { new_state: "skipped" })).task_instances).toMatchObject([
      { map_index: 1, state: "skipped" },
    ]);
    expect(
      (await mark("load?update_mask=note", { new_state: "success", note: "looking" })).task_instances,
    ).toMatchObject([{ state: "failed" }]);
    expect(await api.ok(`PATCH ${side}`, { state: "success" })).toMatchObject({ state: "success" });
    expect(await api.refusal(`PATCH ${side}`, { state: "queued" })).toMatch(/^400 .*clear/);
    expect(await api.ok(`POST ${side}/clear`, { dry_run: false })).toMatchObject({ dag_run_id: "side" });
    await ended(api, "orders", "side");
    await api.ok(`DELETE ${side}`);
    expect(await api.refusal(`GET ${side}`)).toMatch(/^404/);
  });

  test("versions, sources and import errors follow the folder", async () => {
    const { import_errors } = await get("/api/v2/importErrors");
    expect(import_errors).toMatchObject([
      { filename: "broken.ts", stack_trace: expect.stringContaining("no such table") },
    ]);
    expect(await get(`/api/v2/importErrors/${import_errors[0].import_error_id}`)).toEqual(import_errors[0]);
    const source = (task: string) =>
      `import { dag } from "millrace";\nexport const d = dag("small");\nd.empty("${task}");`;
    for (const [index, task] of ["first", "second"].entries()) {
      tour.project.write("dags/small.ts", source(task));
      await eventually(
        async () => (await tour.api.send("GET /api/v2/dags/small/dagVersions")).body.total_entries > index,
      );
    }
    expect(await get("/api/v2/dags/small/dagVersions/2")).toMatchObject({ version_number: 2 });
    expect(await get("/api/v2/dagSources/small")).toMatchObject({ version_number: 2, content: source("second") });
    expect(
      await tour.api.ok("GET /api/v2/dagSources/small?version_number=1", undefined, { accept: "text/plain" }),
    ).toBe(source("first"));
    await tour.api.ok("DELETE /api/v2/dags/loud");
    expect(await tour.api.refusal("GET /api/v2/dags/loud/dagRuns/once")).toMatch(/^404/);
  });
}
