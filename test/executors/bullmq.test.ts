import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { isAlive } from "../support/pool.ts";
import { hasPostgres, type Postgres, startPostgres } from "../support/postgres.ts";
import { createProject, eventually } from "../support/project.ts";
import { hasRedis, startRedis, type TestRedis } from "../support/redis.ts";
import { adoptionSuite, executorSuite } from "./executor-suite.ts";
import { openSite } from "./site.ts";

describe.skipIf(!hasPostgres || !hasRedis)("the bullmq executor", () => {
  let postgres: Postgres;
  let redis: TestRedis;
  beforeAll(async () => {
    [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
  });
  afterAll(() => Promise.all([postgres.stop(), redis.stop()]));

  async function openWith(line = "worker") {
    const site = await openSite(postgres, "bullmq", { MILLRACE_REDIS_URL: redis.url });
    const addWorker = (words: string, name: string) =>
      site.project.spawn(words, { env: { ...site.env, MILLRACE_WORKER_NAME: name } });
    return { ...site, addWorker, worker: addWorker(line, "first") };
  }

  executorSuite(openWith);
  adoptionSuite(openWith);

  it("shares a worker's slots among its queues, and leaves the rest to other workers", async () => {
    const { start, addWorker, project, env } = await openWith("worker --queues a,team:b --concurrency 1");
    const first = start("gated", {}, { queue: "team:b" });
    expect(await first.worker()).toBe("first");
    const [second, elsewhere] = [start("echo", {}, { queue: "a" }), start("echo", {}, { queue: "7" })];
    addWorker("worker --queues a", "second");
    expect(await second.worker()).toBe("second");
    const { stdout } = await project.ok("workers list -o json", { env });
    expect(JSON.parse(stdout)).toMatchObject([
      { name: "first", queues: ["a", "team:b"], capacity: 1 },
      { name: "second", queues: ["a"], capacity: 32 },
    ]);
    expect(elsewhere.hasEnded()).toBe(false);
    const third = start("echo", {}, { queue: "team:b" });
    first.open();
    expect(await third.worker()).toBe("first");
  });

  it("drains on SIGTERM, and gives its tries up on a second signal", async () => {
    const { start, worker, store } = await openWith();
    const [finishing, endless] = [start("gated"), start("gated")];
    const [, pid] = await Promise.all([finishing.pid(), endless.pid()]);
    worker.child.kill("SIGTERM");
    await eventually(async () => (await store.remote.workers())[0]?.draining);
    const late = start("gated");
    finishing.open();
    expect((await finishing.outcome()).kind).toBe("success");
    expect((await worker.signal("SIGTERM")).code).toBe(0);
    expect(await endless.outcome()).toEqual({ kind: "lost", reason: "its worker, first, was stopped" });
    expect([isAlive(pid), late.starts(), await store.remote.workers()]).toEqual([false, 0, []]);
  });

  it("stops and removes a try that no instance wants", async () => {
    const { start, restart, store } = await openWith();
    const pid = await start("gated").pid();
    await restart([]);
    await eventually(() => !isAlive(pid));
    expect(await store.remote.tries("bullmq")).toEqual([]);
  });

  it("says when Redis is away, and goes on when it is back", async () => {
    await redis.stop();
    const { start, worker, reports } = await openWith();
    const waiting = start("echo");
    await worker.says(/Connecting to Redis failed.*ECONNREFUSED/);
    await eventually(() => reports.some((message) => /Delivering tries .* failed.*ECONNREFUSED/.test(message)));
    await redis.start();
    expect((await waiting.outcome()).kind).toBe("success");
    await redis.stop();
    expect((await worker.signal("SIGTERM")).code).toBe(0);
  });
});

it("refuses a worker without PostgreSQL", async () => {
  const { code, stderr } = await createProject().run("worker");
  expect([code, stderr]).toEqual([2, expect.stringContaining("A worker needs MILLRACE_DATABASE_URL")]);
});
