import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { dag, exceptionRetryPolicy, listener, RescheduleTask, webhook } from "../../src/sdk/index.ts";
import { simulate } from "../../src/testing/index.ts";
import { createProject } from "../support/project.ts";

const date = "2026-03-09";
const statesOf = (run: any) => Object.fromEntries(Object.entries<any>(run.tasks).map(([id, { state }]) => [id, state]));
const minutes = (from: Date | null, to: Date | null) => (Number(to) - Number(from)) / 60_000;

function orders(options = {}, taskOptions = {}) {
  const d = dag("orders", { schedule: "@daily", ...options });
  const extract = d.task("extract", taskOptions, ({ ds }) => ({ ds, rows: [1, 2] }));
  const load = d.task("load", { inputs: { data: extract } }, ({ inputs }) => inputs.data?.rows.length);
  return Object.assign(d, { extract, load });
}

describe("bodies and scripts", () => {
  test("real bodies pass their outputs on, and may do real work", async () => {
    const d = orders();
    const slow = d.task("slow", { executionTimeout: "1h" }, ({ log }) =>
      sleep(30, new Map([[1, 2n]])).finally(() => log.info("woke")),
    );
    const run = await simulate(d, { date });
    expect(run).toMatchObject({ state: "success", ds: date, dataInterval: { end: new Date("2026-03-10") } });
    expect(run.task(d.load).output).toBe(2);
    expect(run.task(slow)).toMatchObject({ output: new Map([[1, 2n]]), log: expect.stringContaining("INFO - woke") });
    expect(run.endDate).toEqual(run.startDate);
  });

  test("retries wait on virtual time, with their backoff", async () => {
    const d = orders({}, { retries: 3, retryExponentialBackoff: true });
    const run = await simulate(d, { date, tries: { extract: ["fail", new TypeError("no"), "real"] } });
    const { tries } = run.task(d.extract);
    expect(tries.map((one) => [one.state, one.error?.name, minutes(run.startDate, one.startDate)])).toEqual([
      ["failed", "Error", 0],
      ["failed", "TypeError", 5],
      ["success", undefined, 15],
    ]);
    expect(run.tasks.load!.output).toBe(2);
  });

  test("a scripted error goes through the real retry policy", async () => {
    class NoNewData extends Error {}
    const retryPolicy = exceptionRetryPolicy([{ exception: NoNewData, action: "skip", reason: "nothing new" }]);
    const run = await simulate(orders({}, { retryPolicy }), { date, tries: { extract: new NoNewData() } });
    expect(run.tasks.extract).toMatchObject({ state: "skipped", retryReason: "nothing new" });
  });

  test.each([
    ["fatal", { state: "failed", tryNumber: 1 }],
    ["skip", { state: "skipped" }],
    [["lost", "fail", "success"], { state: "success", tryNumber: 3 }],
    [{ output: { rows: [] } }, { state: "success", output: { rows: [] } }],
    [{ error: "text" }, { state: "failed", tryNumber: 2, error: { message: "text" } }],
  ])("%j", async (extract: any, expected) => {
    expect((await simulate(orders({}, { retries: 1 }), { date, tries: { extract } })).tasks.extract).toMatchObject(
      expected,
    );
  });

  test("without bodies every kind succeeds, a branch takes all paths, and a mapped task runs once", async () => {
    const d = dag("kinds");
    const never = (): any => expect.unreachable();
    const pick = d.branch("pick", never);
    const list = d.task("list", { after: pick }, never as () => { in: { files: string[] } });
    d.map("each", { over: list.pick("in").pick("files") }, never);
    d.shell("shell", { after: d.shortCircuit("gate", { after: pick }, never), executor: "kubernetes" }, "exit 1");
    d.check("check", { after: d.sensor("sensor", never), pool: "elsewhere" }, never);
    const run = await simulate(d, { bodies: false });
    expect(new Set(Object.values(statesOf(run)))).toEqual(new Set(["success"]));
    expect(run.tasks.each!.instances).toHaveLength(1);
    const chosen = await simulate(d, { bodies: false, tries: { pick: { output: "gate" } } });
    expect(statesOf(chosen)).toMatchObject({ list: "skipped", shell: "success" });
  });

  test("one index of a mapped task can be scripted, and cleared", async () => {
    const d = dag("mapped");
    const each = d.map("each", { over: [1, 2, 3] }, ({ item }) => item * 2);
    const run = await simulate(d, { tries: { "each[1]": ["fail", "real"] } });
    expect(run.task(each)).toMatchObject({ state: "failed", output: [2, undefined, 6] });
    const again = (await run.clear({ tasks: ["each[1]"] })).task(each);
    expect(again.output).toEqual([2, 4, 6]);
    expect(again.instances.map(({ tryNumber }) => tryNumber)).toEqual([1, 2, 1]);
  });

  test("a sensor pokes through its steps, or until its timeout", async () => {
    const d = dag("waits");
    d.sensor("file", { pokeInterval: "10m", timeout: "1h" }, () => false);
    const found = await simulate(d, { tries: { file: ["not_ready", "not_ready", "success"] } });
    expect([found.state, minutes(found.startDate, found.endDate)]).toEqual(["success", 20]);
    const missed = await simulate(d);
    expect([missed.state, minutes(missed.startDate, missed.endDate)]).toEqual(["failed", 60]);
  });
});

describe("timeouts", () => {
  test("executionTimeout is virtual, and asks the retry policy", async () => {
    const retryPolicy = exceptionRetryPolicy([{ exception: "TimeoutError", action: "retry", retryDelay: "1m" }]);
    const d = orders({}, { executionTimeout: "1h", retries: 2, retryPolicy });
    const run = await simulate(d, { date, tries: { extract: ["hang", { takes: "2h" }, { takes: "30m" }] } });
    expect(run.tasks.extract!.tries.map(({ error }) => error?.name)).toEqual([
      "TimeoutError",
      "TimeoutError",
      undefined,
    ]);
    expect([run.tasks.load!.output, minutes(run.startDate, run.endDate)]).toEqual([2, 152]);
  });

  test("a real body that outlasts its timeout is aborted", async () => {
    const d = dag("stuck");
    const aborted = vi.fn();
    d.task("t", { executionTimeout: "20ms" }, ({ signal }) => once(signal, "abort").then(aborted));
    expect((await simulate(d)).tasks.t!.reason).toContain("Timed out after 20ms");
    expect(aborted).toHaveBeenCalled();
  });

  test("dagrunTimeout and a deadline pass", async () => {
    const d = orders({ dagrunTimeout: "90m", deadline: { after: "1h", callback() {} } });
    const run = await simulate(d, { date, tries: { extract: "hang" } });
    expect(run).toMatchObject({ state: "failed", reason: "passed its dagrunTimeout of 1h30m" });
    expect(run.callbacks).toMatchObject([{ event: "deadline", state: "running" }]);
  });

  test("endless rescheduling is refused", async () => {
    const d = dag("forever");
    d.task("t", () => Promise.reject(new RescheduleTask(0, "later")));
    await expect(simulate(d)).rejects.toThrow(/t was rescheduled 1000 times/);
  });
});

describe("ranges", () => {
  const range = { start: "2026-03-01", end: "2026-03-04" };

  test("a blocked run comes back with its reason, and a clear frees it", async () => {
    const d = orders({ maxActiveRuns: 1 }, { dependsOnPast: true });
    const extract = ({ ds, tryNumber }: any) => (ds === "2026-03-02" && tryNumber === 1 ? "fail" : undefined);
    const runs = await simulate(d, { ...range, tries: { extract } });
    expect(runs.map(({ state }) => state)).toEqual(["success", "failed", "running", "queued"]);
    expect(runs[2]!.reason).toMatch(/extract.*2026-03-02/);
    expect(runs[3]!.reason).toMatch(/maxActiveRuns/);
    expect(await runs[2]!.why(d.load)).toMatch(
      /^load has not started.*\n.*\n {4}extract failed: Error: scripted failure$/,
    );
    const cleared = await runs.clear({ onlyFailed: true });
    expect(cleared.map(({ state }) => state)).toEqual(Array(4).fill("success"));
    await expect(cleared.clear({ onlyFailed: true })).rejects.toThrow(/Nothing was cleared/);
  });

  test("task catch-up covers a failed interval, with conf too, on dates still to come", async () => {
    const d = dag("catchup", { schedule: "@daily" });
    d.task("t", { taskCatchup: true }, ({ params }) => params.region);
    const t = ({ ds }: any) => (ds.endsWith("01") ? "fail" : "real");
    const runs = await simulate(d, { start: "2999-01-01", end: "2999-01-02", conf: { region: "us" }, tries: { t } });
    expect(runs[1]!.tasks.t).toMatchObject({ output: "us", sinceLastSuccess: { start: new Date("2999-01-01") } });
  });

  test("pools limit as they are given", async () => {
    const d = orders({}, { pool: "api" });
    const runs = await simulate(d, { ...range, pools: { api: 2 }, tries: { extract: { takes: "10m" } } });
    expect(runs.map((run) => minutes(run.startDate, run.endDate))).toEqual([10, 10, 20, 20]);
    expect((await simulate(d, { date, pools: { api: 0 } })).reason).toMatch(/pool "?api/);
  });

  test("the same test gives the same result, jitter included", async () => {
    const d = orders({}, { retries: 2, retryJitter: 0.5 });
    const play = () => simulate(d, { ...range, tries: { extract: ["fail", "real"] } });
    expect(await play()).toEqual(await play());
  });
});

describe("the outside", () => {
  test("callbacks and listeners are called and listed, and notifiers send nothing", async () => {
    const server = createServer((_, reply) => reply.end());
    const connected = vi.fn();
    await once(server.on("connection", connected).listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const notify = webhook({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` });
    const [onRetryCallback, onDagRunFailed] = [vi.fn(() => Promise.reject(new Error("down"))), vi.fn()];
    const d = orders(
      { onFailureCallback: notify },
      { retries: 1, onRetryCallback, onFailureCallback: (ctx: any) => notify({ ...ctx }) },
    );
    const run = await simulate(d, { date, tries: { extract: "fail" }, listeners: [listener({ onDagRunFailed })] });
    expect(run.callbacks).toMatchObject([
      { event: "retry", taskId: "extract", tryNumber: 1, threw: "Error: down" },
      { event: "failure", subject: "task", tryNumber: 2, notifiers: ["webhook"] },
      { event: "onDagRunFailed", notifiers: [] },
      { event: "failure", subject: "run", notifiers: ["webhook"] },
    ]);
    const listed = await simulate(d, { date, tries: { extract: "fail" }, callbacks: false });
    expect(listed.callbacks.map(({ notifiers }) => notifiers)).toEqual([[], [], ["webhook"]]);
    expect([onRetryCallback, onDagRunFailed, connected].map(({ mock }) => mock.calls.length)).toEqual([1, 1, 0]);
  });

  test("tasks see only the variables and connections that are given", async () => {
    vi.stubEnv("AIRFLOW_VAR_OTHER", "production");
    onTestFinished(() => void vi.unstubAllEnvs());
    const d = dag("secrets");
    d.task("t", async (ctx) => [
      await ctx.variable("a"),
      await ctx.variable("other", { default: "" }),
      (await ctx.connection("db")).port,
    ]);
    const run = await simulate(d, { variables: { a: "1" }, connections: { db: "postgres://host:5433/x" } });
    expect(run.tasks.t!.output).toEqual(["1", "", 5433]);
  });

  test("a trigger is noted, and a wait for another DAG asks for a script", async () => {
    const d = dag("parent");
    d.triggerDag("start", { conf: { n: 1 }, waitForCompletion: true }, "child");
    d.waitForTask("wait", { retries: 3 }, "other");
    const run = await simulate(d);
    expect(run.triggered).toEqual([{ dagId: "child", conf: { n: 1 }, logicalDate: null }]);
    expect(run.tasks).toMatchObject({
      start: { state: "success" },
      wait: { reason: expect.stringContaining("`tries`") },
    });
  });

  test("once outlasts a clear, until it is reset", async () => {
    const d = dag("once");
    const send = vi.fn();
    const t = d.group("g").task("t", (ctx) => ctx.once("send", send));
    const run = await (await simulate(d)).clear({ tasks: [t] });
    expect(send).toHaveBeenCalledTimes(1);
    expect((await run.clear({ resetOnce: true })).task(t).tryNumber).toBe(3);
    expect(send).toHaveBeenCalledTimes(2);
  });

  test("a YAML file is simulated by its path", async () => {
    const project = createProject({ "a.dag.yaml": "dag_id: a\ntasks:\n  greet:\n    shell: echo {{ ds }}\n" });
    const { greet } = (await simulate(project.path("a.dag.yaml"), { date })).tasks;
    expect(greet).toMatchObject({ state: "success", log: expect.stringContaining(date) });
  });

  test("fake timers do not stop it", async () => {
    vi.useFakeTimers({ toFake: ["setImmediate", "setTimeout", "Date", "performance", "queueMicrotask"] });
    onTestFinished(() => void vi.useRealTimers());
    const run = await simulate(orders({}, { retries: 1 }), { date, tries: { extract: ["fail", "real"] } });
    expect(run.state).toBe("success");
  });
});

test.each([
  [{ tries: { extrct: "fail" } }, /no task "extrct".*Did you mean "extract"/],
  [{ tries: { extract: "failed" } }, /not a step. Did you mean "fail"/],
  [{ tries: { extract: { rows: 1 } } }, /not a step/],
  [{ tries: { extract: [] } }, /at least one step/],
  [{ tries: { "load[0]": "fail" } }, /not mapped/],
  [{ tries: { extract: () => "nope" } }, /"nope" for "extract" is not a step/],
  [{ bodes: false }, /no option "bodes". Did you mean "bodies"/],
  [{ start: date }, /both a start and an end/],
  [{ date: "03/09/2026" }, /ambiguous/],
  [{ conf: { n: "1" } }, /does not fit the params/],
  [{ pools: { defualt_pool: 1 } }, /Did you mean "default_pool"/],
])("%j is refused", async (options: any, message) => {
  await expect(simulate(orders({ params: z.object({ n: z.number().default(1) }) }), options)).rejects.toThrow(message);
});

test("a DAG that would not load is refused, with its place", async () => {
  await expect(simulate(orders({}, { retrys: 1 }))).rejects.toThrow(/simulate.test.ts:\d+.*"retries"/);
  await expect(simulate(undefined as any)).rejects.toThrow(/what dag\(\) returns/);
});
