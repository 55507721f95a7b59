import { describe, expect, it, vi } from "vitest";
import { isAlive, openPool } from "../support/pool.ts";

const PROBE = `d.task("probe", () => ({ pid: process.pid, cwd: process.cwd(), leak: process.env.LEAK ?? null }));`;

describe("a process is used again", () => {
  it.each([
    ["a thrown error", `throw new Error("no")`],
    ["a child that has ended", `cp.execSync("true")`],
    ["an idle connection pool", `(await import("node:net")).createServer().listen(0, "127.0.0.1")`],
  ])("after %s", async (_, body) => {
    const { run } = await openPool(`${PROBE} d.task("t", async () => { ${body}; });`);
    const before = await run("probe");
    await run("t");
    expect((await run("probe")).output).toEqual(before.output);
  });
});

describe("a process is retired", () => {
  it.each([
    ["a changed env", `process.env.LEAK = "1"`, "success"],
    ["a changed cwd", `process.chdir("/")`, "success"],
    ["a closed stdout", "process.stdout.end()", "success"],
    ["too much memory", `globalThis.kept = Buffer.alloc(160e6, 1); await sleep(110)`, "success"],
    ["an uncaught error", `setTimeout(() => { throw new Error("stray"); }); await forever()`, "failed"],
    ["a promise left to reject", `Promise.reject(new Error("stray"))`, "failed"],
    ["a kill", `process.kill(process.pid, "SIGKILL")`, "failed"],
  ])("after %s", async (_, body, kind) => {
    const { run } = await openPool(`${PROBE} d.task("t", async () => { ${body}; });`, { maxMemoryBytes: 150e6 });
    const { output: before } = await run("probe");
    expect((await run("t")).outcome.kind).toBe(kind);
    const { output: after } = await run("probe");
    expect(isAlive(before.pid)).toBe(false);
    expect({ ...after, pid: 0 }).toEqual({ ...before, pid: 0 });
  });

  it("after a try that leaves children, which end with it", async () => {
    const { run } = await openPool(`d.task("t", () => [
      process.pid, cp.spawn("sleep", ["999"]).pid, cp.spawn("sleep", ["999"], { detached: true }).pid,
      Number(cp.execSync("sleep 999 >/dev/null 2>&1 & echo $!")),
    ]);`);
    const { output } = await run("t");
    expect(output).toHaveLength(4);
    expect(output.filter(isAlive)).toEqual([]);
  });

  it("after too many bundles", async () => {
    const { run, add } = await openPool(PROBE, { maxBundles: 2 });
    const pids = [];
    for (let i = 0; i < 3; i++) pids.push((await run("probe", { bundle: (await add(PROBE)).hash })).output.pid);
    expect(pids.map((pid) => pid === pids[0])).toEqual([true, true, false]);
  });
});

it("keeps an env that a file sets as it loads for that file's tries alone", async () => {
  const { run, add } = await openPool(`process.env.LEAK = "mine"; ${PROBE}`);
  const { hash } = await add(PROBE, "other.ts");
  const [first, second, other] = await Promise.all([run("probe"), run("probe"), run("probe", { bundle: hash })]);
  expect(second.output).toEqual({ ...first.output, leak: "mine" });
  expect(other.output.leak).toBeNull();
});

it.each([`throw new Error("stray")`, "process.exit(3)"])("keeps a late `%s` from the next try", async (late) => {
  const { start, run } = await openPool(`
    let release;
    d.task("early", () => { new Promise((resolve) => { release = resolve; }).then(() => { ${late}; }); });
    d.task("next", async () => { release(); await sleep(5); return process.pid; });`);
  const early = start("early");
  expect((await early.done).outcome.kind).toBe("success");
  const { outcome, output, log } = await run("next");
  expect([outcome.kind, log, isAlive(output)]).toEqual(["success", "", false]);
  await early.logged("After this try had ended, its code threw");
});

it("names exhausted memory, while a neighbour carries on", async () => {
  const { start, run } = await openPool(
    `d.task("hog", () => { const all = []; for (;;) all.push(new Array(1e5).fill(1.5)); });
    d.task("neighbour", async () => { console.log("up"); while (!fs.existsSync(import.meta.dirname + "/go")) await sleep(5); });
    d.task("go", () => fs.writeFileSync(import.meta.dirname + "/go", ""));`,
    { size: 2, env: { ...process.env, NODE_OPTIONS: "--max-old-space-size=48" } },
  );
  const neighbour = start("neighbour");
  await neighbour.logged("up");
  expect((await run("hog")).outcome.error.name).toBe("OutOfMemoryError");
  await run("go");
  expect((await neighbour.done).outcome.kind).toBe("success");
});

it("fails a try that nothing can wake", async () => {
  const { run } = await openPool(`d.task("t", () => new Promise(() => {})); d.task("slow", () => sleep(100, 1));`, {
    stuckCheckMs: 10,
  });
  expect((await run("slow")).output).toBe(1);
  expect((await run("t")).outcome.error.message).toContain("can never settle");
});

it("does not charge a try for a process that died while idle", async () => {
  const { run } = await openPool(PROBE);
  const { pid } = (await run("probe")).output;
  process.kill(pid, "SIGSTOP");
  const next = run("probe");
  process.kill(pid, "SIGKILL");
  expect((await next).outcome.kind).toBe("success");
});

describe("the pool", () => {
  it("grows until all tries that wait are running, and shrinks to nothing", async () => {
    const { run, pool } = await openPool(
      `d.task("meet", async () => {
        const here = import.meta.dirname;
        fs.writeFileSync(here + "/" + process.pid, "");
        while (fs.readdirSync(here).length <= 6) await sleep(10);
        return process.pid;
      });`,
      { size: 6, idleMs: 50 },
    );
    const tries = await Promise.all(Array.from({ length: 12 }, () => run("meet")));
    expect(tries.every(({ outcome }) => outcome.kind === "success")).toBe(true);
    await vi.waitUntil(() => pool.processCount === 0, { timeout: 60_000 });
  });

  it("runs a chain in the one process that was warmed up", async () => {
    const { run, pool } = await openPool(PROBE, { size: 32 });
    pool.warmUp();
    expect(pool.processCount).toBe(1);
    const pids = new Set();
    for (let i = 0; i < 100; i++) pids.add((await run("probe")).output.pid);
    expect(pids.size).toBe(1);
  });

  it("says why no process can start", async () => {
    const { run } = await openPool(PROBE, { env: { NODE_OPTIONS: "--no-such-flag" } });
    expect((await run("probe")).outcome.error.message).toMatch(/could not start.*--no-such-flag/s);
  });
});
