import { rmSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { readProcess } from "../../src/model/system/process-table.ts";
import { hasPostgres, startPostgres } from "../support/postgres.ts";
import { createProject, eventually, type Project } from "../support/project.ts";
import { GATED, ordersDag, PRELUDE } from "./dags.ts";

const atGate = async (project: Project) => Number(await eventually(() => project.read("gate.pid")));
const ran = (project: Project) => project.read("ran.txt").trim().split("\n");
const states = async (project: Project, dagId: string) =>
  (await project.json(`dags list-runs ${dagId}`)).map(({ state }) => state);

async function startScheduler(project: Project) {
  const scheduler = project.spawn("start --no-server");
  await scheduler.says(/The scheduler is running/);
  return scheduler;
}

describe("a run that is cut short", () => {
  test.each(["run gated", "run gated --date 2020-03-01"])(
    "after SIGKILL no task process survives, and `%s` resumes without repeating a finished task",
    async (line) => {
      const project = createProject({ "dags/gated.ts": GATED });
      const first = project.spawn(line);
      const pid = await atGate(project);
      await first.signal("SIGKILL");
      await eventually(() => readProcess(pid) === undefined);
      project.write("gate.open");
      expect((await project.ok(line)).stderr).toContain("Resuming gated");
      expect(ran(project)).toEqual(["first", "slow", "slow", "last"]);
      expect(await states(project, "gated")).toEqual(["success"]);
    },
  );

  test.skipIf(!hasPostgres)("on PostgreSQL, it is resumed in the same way", async () => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.stop());
    const project = createProject(
      { "dags/gated.ts": GATED },
      { MILLRACE_DATABASE_URL: await postgres.freshDatabase() },
    );
    const first = project.spawn("run gated");
    const pid = await atGate(project);
    await first.signal("SIGKILL");
    await eventually(() => readProcess(pid) === undefined);
    project.write("gate.open");
    expect((await project.ok("run gated")).stderr).toMatch(/last +success/);
    expect(ran(project)).toEqual(["first", "slow", "slow", "last"]);
  });

  test("Ctrl-C stops the try before the command exits, and uses no retry", async () => {
    const project = createProject({ "dags/gated.ts": GATED });
    const first = project.spawn("run gated");
    const pid = await atGate(project);
    expect(await first.signal("SIGINT")).toMatchObject({ code: 130, stderr: expect.stringContaining("resumes it") });
    expect(readProcess(pid)).toBeUndefined();
    project.write("gate.open");
    project.write("dags/gated.ts", GATED.replace('ran("last")', 'ran("edited")'));
    expect((await project.ok("run gated")).stderr).toMatch(/keeps the code it was made with.*tasks clear/s);
    expect(ran(project)).toEqual(["first", "slow", "slow", "last"]);
  });

  test("SIGTERM lets the running try finish and starts no other; --until-idle does the rest", async () => {
    const project = createProject({ "dags/gated.ts": GATED });
    const scheduler = await startScheduler(project);
    await project.ok("dags trigger gated -r one");
    await atGate(project);
    scheduler.child.kill("SIGTERM");
    await scheduler.says(/Stopping once the running tasks end/);
    project.write("gate.open");
    expect((await scheduler.finished).code).toBe(0);
    expect(ran(project)).toEqual(["first", "slow"]);
    await project.ok("start --until-idle");
    expect(ran(project)).toEqual(["first", "slow", "last"]);
  });
});

describe("sharing the engine", () => {
  test("`run` hands over to `start`, and still reports its run", async () => {
    const project = createProject({ "dags/gated.ts": GATED });
    const run = project.spawn("run gated -r one");
    await atGate(project);
    const follower = project.spawn("tasks logs gated slow one --follow");
    const scheduler = project.spawn("start --no-server");
    await Promise.all([scheduler.says(/Taking over from a command/), follower.says(/before the gate/)]);
    project.write("gate.open");
    await scheduler.says(/The scheduler is running/);
    expect(await run.finished).toMatchObject({ code: 0, stderr: expect.stringMatching(/last +success/) });
    expect((await follower.finished).stdout).toMatch(/before the gate\n.*after the gate\n/s);
    expect(ran(project)).toEqual(["first", "slow", "last"]);
  });

  test("a standby takes over from a scheduler that is killed, and a waiting client from both", async () => {
    const project = createProject({ "dags/gated.ts": GATED });
    const leader = await startScheduler(project);
    const standby = project.spawn("start --no-server");
    await standby.says(/stands by/);
    await leader.signal("SIGKILL");
    await standby.says(/The scheduler is running/);
    const run = project.spawn("run gated");
    const pid = await atGate(project);
    await standby.signal("SIGKILL");
    await eventually(() => readProcess(pid) === undefined);
    project.write("gate.open");
    expect((await run.finished).code).toBe(0);
    expect(ran(project)).toEqual(["first", "slow", "slow", "last"]);
  });

  test("twenty commands at once, on a home that does not exist yet, each do their work once", async () => {
    const project = createProject({
      "dags/one.ts": `${PRELUDE} export const one = dag("one"); one.task("t", ({ runId }) => ran(runId));`,
    });
    const ids = [0, 1, 2, 3, 4];
    await Promise.all(
      ids
        .flatMap((n) => [
          `run one -r run${n}`,
          `dags trigger one -r queued${n}`,
          `pools set p${n} 1`,
          `variables set v${n} x`,
        ])
        .map((line) => project.ok(line)),
    );
    expect(ran(project).sort()).toEqual(ids.map((n) => `run${n}`));
    expect((await states(project, "one")).sort()).toEqual([...ids.map(() => "queued"), ...ids.map(() => "success")]);
    expect(await project.json("pools list")).toHaveLength(6);
    expect(await project.json("variables list")).toHaveLength(5);
  });

  test("a clear of a running try stops it first, and a mark ends the run that a client waits for", async () => {
    const project = createProject({ "dags/gated.ts": GATED });
    const run = project.spawn("run gated -r one");
    const pid = await atGate(project);
    await project.ok("tasks clear gated --only-running --yes");
    expect(readProcess(pid)).toBeUndefined();
    await eventually(() => ran(project).length === 3);
    await project.ok("tasks mark gated failed --run-id one --yes");
    expect((await run.finished).code).toBe(1);
    expect(ran(project)).toEqual(["first", "slow", "slow"]);
  });
});

describe("start", () => {
  test("--no-scheduler takes commands over HTTP, runs nothing, and leaves the lock to a command that does", async () => {
    const project = createProject({ "dags/gated.ts": GATED, "gate.open": "" });
    await project.ok("users create --username ci --role Op --tokens-only");
    const token = (await project.ok("tokens create --username ci")).stdout.trim();
    const server = project.spawn("start --no-scheduler");
    const [, url] = await server.says(/Millrace is at (\S+).*Loaded 1 DAG/s);
    const reply = await fetch(`${url}/api/v2/dags/gated/dagRuns`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify({ dag_run_id: "one", logical_date: null }),
    });
    expect(reply.status).toBe(200);
    expect(await states(project, "gated")).toEqual(["queued"]);
    await project.ok("run gated -r one");
    expect(ran(project)).toEqual(["first", "slow", "last"]);
    expect((await server.signal("SIGTERM")).code).toBe(0);
  });

  test("loads new files, reports broken ones, and is not misled by a command in another folder", async () => {
    const project = createProject({ "dags/gated.ts": GATED, "elsewhere/.keep": "" });
    const scheduler = await startScheduler(project);
    project.write(
      "dags/once.ts",
      `${PRELUDE} export const once = dag("once", { schedule: "@once" }); once.task("t", () => ran("t"));`,
    );
    await eventually(() => project.read("ran.txt") === "t\n");
    project.write("dags/bad.ts", "export const = 1;");
    await scheduler.says(/dags\/bad\.ts:1/);
    expect((await project.json("dags list --dags elsewhere")).map(({ dag_id }) => dag_id)).toEqual(["gated", "once"]);
    expect((await project.ok("start --until-idle")).stderr).toContain("Nothing more is due");
  });

  test("--until-idle waits for retries and callbacks, and reports the runs that are blocked", async () => {
    const options = 'catchup: true, onFailureCallback: ({ ds }) => ran("alert " + ds)';
    const project = createProject({
      "dags/orders.ts": ordersDag(options, 'dependsOnPast: true, retries: 1, retryDelay: "50ms"'),
      broken: "",
    });
    const { stderr } = await project.ok("start --until-idle");
    const rest = ran(project).filter((line) => !line.startsWith("extract"));
    expect(rest).toEqual(["load 2020-03-01", "load 2020-03-01", "alert 2020-03-01"]);
    expect(stderr).toMatch(/2020-03-02\S+ is blocked: load is held by dependsOnPast: load failed in the earlier run/);

    const waiting = await project.run("run orders --date 2020-03-03");
    expect(waiting).toMatchObject({ code: 1, stderr: expect.stringContaining("is blocked") });

    rmSync(project.path("broken"));
    await project.ok(/millrace (tasks clear .*)/.exec(stderr)![1]!);
    await project.ok("start --until-idle");
    expect(await states(project, "orders")).toEqual(Array(5).fill("success"));
  });

  test("`run` reports a run that another process's scheduler cannot move", async () => {
    const project = createProject({
      "dags/a.ts": `${PRELUDE} export const a = dag("a"); a.task("t", { pool: "closed" }, () => ran("t"));`,
    });
    await project.ok("pools set closed 0");
    await startScheduler(project);
    const { code, stderr } = await project.run("run a -r one");
    expect(code).toBe(1);
    await project.ok(/is blocked.*\n +millrace (pools set .*)/.exec(stderr)![1]!);
    await project.ok("run a -r one");
    expect(ran(project)).toEqual(["t"]);
  });
});

test("`run` also sees through a run that one of its tasks triggers and waits for, after a crash too", async () => {
  const project = createProject({
    "dags/two.ts": `${PRELUDE}
      export const child = dag("child");
      child.task("t", (ctx) => gate("gate", ctx).then(() => ran("child")));
      export const other = dag("other", { schedule: "@once" });
      other.task("t", () => ran("other"));
      export const parent = dag("parent");
      parent.triggerDag("call", { waitForCompletion: true, pokeInterval: "50ms" }, child);`,
  });
  const first = project.spawn("run parent");
  const pid = await atGate(project);
  await first.signal("SIGKILL");
  await eventually(() => readProcess(pid) === undefined);
  project.write("gate.open");
  await project.ok("run parent");
  expect(ran(project)).toEqual(["child"]);
});

test("`run` finishes the runs that its tasks trigger and do not wait for, but leaves an endless chain", async () => {
  const project = createProject({
    "dags/three.ts": `${PRELUDE}
      export const parent = dag("parent");
      parent.triggerDag("call", "child");
      export const child = dag("child");
      child.triggerDag("call", { after: child.task("t", () => sleep(200)) }, "loop");
      export const loop = dag("loop");
      loop.triggerDag("call", { after: loop.task("t", () => sleep(200)) }, "loop");`,
  });
  const { stderr } = await project.ok("run parent");
  expect(stderr).toMatch(/A triggered run of loop is unfinished: millrace start --until-idle/);
  expect([await states(project, "child"), (await states(project, "loop")).at(-1)]).toEqual([["success"], "success"]);
});
