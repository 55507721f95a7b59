import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { isAlive } from "../support/pool.ts";
import { hasPostgres, type Postgres, queryOnce, startPostgres } from "../support/postgres.ts";
import { eventually, Project, type Running } from "../support/project.ts";
import { hasRedis, startRedis, type TestRedis } from "../support/redis.ts";
import { startTcpProxy } from "../support/tcp-proxy.ts";

const SLOTS = 4;
/** More than two workers can hold, so that each of the three has some, and fewer than all can. */
const HELD = 9;
const FLOWING = 60;
const QUICK = { MILLRACE_WORKER_TIMEOUT: "3s" };

/** Each try notes its start, and whether the process of an unfinished earlier try of its instance is still there. */
const DAG = `
  import * as fs from "node:fs";
  import { setTimeout as sleep } from "node:timers/promises";
  import { dag } from "millrace";

  const read = (file) => { try { return fs.readFileSync(file, "utf8"); } catch { return ""; } };
  const watched = (work) => async ({ runId, taskId, mapIndex, tryNumber }) => {
    const instance = taskId + "." + mapIndex;
    const marker = runId + "/" + instance;
    const overlaps = /\\) [^Z]/.test(read("/proc/" + (read(marker) || "none") + "/stat"));
    fs.writeFileSync(marker, String(process.pid));
    const start = { instance, tryNumber, overlaps, pid: process.pid, worker: process.ppid };
    fs.appendFileSync(runId + "/starts", JSON.stringify(start) + "\\n");
    console.log("try " + tryNumber + " on " + process.ppid);
    await work(runId, mapIndex);
    fs.rmSync(marker);
  };
  const items = (length) => Array.from({ length }, (_, index) => index);
  const gate = async (runId) => { while (!fs.existsSync(runId + "/gate")) await sleep(20); };

  export const load = dag("load", { maxActiveTasks: 100, defaultArgs: { retries: 0, maxLostReruns: 20 } });
  const held = load.map("held", { over: items(${HELD}), priorityWeight: 100 }, watched(gate));
  // Its second half waits too, so that there are always tries in Redis when the fault comes.
  const flow = load.map("flow", { over: items(${FLOWING}) }, watched((runId, index) => index < ${FLOWING / 2} ? sleep(25) : gate(runId)));
  load.task("join", { after: [held, flow] }, watched(() => {}));`;

describe.skipIf(!hasPostgres || !hasRedis)("two schedulers and three workers under load", () => {
  let postgres: Postgres;
  let redis: TestRedis;
  let project: Project;
  let databaseUrl: string;
  let runs = 0;
  const schedulers: Running[] = [];

  const query = (text: string) => queryOnce(databaseUrl, text);
  async function addScheduler() {
    const scheduler = project.spawn("start --no-server", { env: { ...QUICK, MILLRACE_LEADER_TIMEOUT: "2s" } });
    schedulers.push(scheduler);
    await scheduler.says(/is running|stands by/);
  }
  async function addWorker(env = {}) {
    const worker = project.spawn(`worker --concurrency ${SLOTS}`, { env });
    await worker.says(/takes up to/);
    return worker;
  }
  async function leader() {
    const [row] = await query("select leader from last_leader");
    return schedulers.find(({ child }) => child.pid === JSON.parse(row.leader).pid)!;
  }

  beforeAll(async () => {
    [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
    databaseUrl = await postgres.freshDatabase();
    const settings = { MILLRACE_EXECUTOR: "bullmq", MILLRACE_DATABASE_URL: databaseUrl, MILLRACE_REDIS_URL: redis.url };
    project = new Project({ "dags/load.ts": DAG }, settings);
    await Promise.all([addScheduler(), addScheduler(), addWorker(), addWorker()]);
  });
  afterAll(async () => {
    await project.remove();
    await Promise.all([postgres.stop(), redis.stop()]);
  });

  /** Resolves in the middle of a run. Only the third worker, which is the test's own, may have a short timeout. */
  async function underLoad(env = {}) {
    const third = await addWorker(env);
    const runId = `run-${++runs}`;
    project.write(`${runId}/starts`);
    await project.ok(`dags trigger load --run-id ${runId}`);
    const starts = (): any[] => (project.read(`${runId}/starts`).match(/.+/g) ?? []).map((line) => JSON.parse(line));
    const held = () => starts().filter(({ instance }) => instance.startsWith("held"));
    await eventually(() => held().length >= HELD);

    /** Lets the run end, and resolves to the instances that took more than one try. */
    async function finish() {
      project.write(`${runId}/gate`);
      const ended = () => query(`select state from runs where run_id = '${runId}' and end_date is not null`);
      expect(await eventually(async () => (await ended())[0])).toEqual({ state: "success" });
      const all = starts();
      expect(new Set(all.map(({ instance }) => instance)).size).toBe(HELD + FLOWING + 1);
      expect(new Set(all.map(({ instance, tryNumber }) => `${instance} ${tryNumber}`)).size).toBe(all.length);
      expect(all.filter(({ overlaps }) => overlaps)).toEqual([]);
      await eventually(async () => (await query("select token from remote_tries")).length === 0);
      await third.signal("SIGTERM");
      return all.map(({ instance }) => instance).filter((instance, at, list) => list.indexOf(instance) < at);
    }
    const heldByThird = held().filter(({ worker }) => worker === third.child.pid);
    return { runId, third, heldByThird, finish };
  }

  it("adopt the live tries of a leader that is killed", async () => {
    const { finish } = await underLoad();
    const killed = await leader();
    await killed.signal("SIGKILL");
    await eventually(async () => (await leader()) !== killed);
    expect(await finish()).toEqual([]);
    await addScheduler();
  });

  it("take over from a frozen leader, which writes nothing when it thaws", async () => {
    const { finish } = await underLoad();
    const frozen = await leader();
    frozen.child.kill("SIGSTOP");
    expect(await finish()).toEqual([]);
    const state = () =>
      Promise.all(
        ["runs", "instances", "tries", "remote_tries"].map((table) => query(`select xmin::text, * from ${table}`)),
      );
    const before = await state();
    frozen.stderr = "";
    frozen.child.kill("SIGCONT");
    await frozen.says(/lost the lead/);
    expect(await state()).toEqual(before);
  });

  it("run a killed worker's tries again, and keep the log of each try on each worker", async () => {
    const { runId, third, heldByThird, finish } = await underLoad(QUICK);
    const index = heldByThird[0].instance.split(".")[1];
    const log = async (tryNumber: number) =>
      (await project.ok(`tasks logs load held ${runId} --map-index ${index} --try ${tryNumber}`)).stdout;
    const first = `try 1 on ${third.child.pid}`;
    await eventually(async () => (await log(1)).includes(first));
    await third.signal("SIGKILL");
    expect(await log(1)).toContain(first);
    expect(await finish()).toEqual(expect.arrayContaining(heldByThird.map(({ instance }) => instance)));
    expect(await Promise.all([log(1), log(2)])).toEqual(
      [first, "try 2 on"].map((text) => expect.stringContaining(text)),
    );
  });

  it("run a cut-off worker's tries again, once it has stopped them", async () => {
    const proxy = await startTcpProxy(postgres.port);
    const through = databaseUrl.replace(String(postgres.port), String(proxy.port));
    const { third, heldByThird, finish } = await underLoad({ ...QUICK, MILLRACE_DATABASE_URL: through });
    proxy.stallAfter(0);
    await eventually(
      async () =>
        (
          await query(
            "select 1 from tries where reason like '%no heartbeat%' and run_key = (select max(key) from runs)",
          )
        )[0],
    );
    expect(heldByThird.filter(({ pid }) => isAlive(pid))).toEqual([]);
    proxy.heal();
    await eventually(async () => (await query(`select 1 from workers where name like '%:${third.child.pid}'`))[0]);
    expect(await finish()).toEqual(expect.arrayContaining(heldByThird.map(({ instance }) => instance)));
    proxy.close();
  });

  it.each([
    ["a flush of Redis", () => redis.call("flushall")],
    ["a restart of Redis", () => redis.stop().then(redis.start)],
    ["a restart of PostgreSQL", () => postgres.restart()],
  ])("lose nothing to %s", async (_, fault) => {
    const { finish } = await underLoad();
    await fault();
    expect(await finish()).toEqual([]);
  });
});
