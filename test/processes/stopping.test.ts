import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { describe, expect, it, vi } from "vitest";
import { DEFAULT_LIMITS } from "../../src/model/limits.ts";
import { RUNNER_PATH, requestFor } from "../support/bundle.ts";
import { isAlive, openPool } from "../support/pool.ts";

/** Longer than a test may take, so a test that passes with it did not wait for SIGKILL. */
const NEVER_MS = 3_600_000;
const pidsIn = (log: string) => log.match(/\d+/g)!.map(Number);

describe("a timeout", () => {
  it("aborts the signal, and waits for the try to clean up", async () => {
    const { run } = await openPool(
      `d.task("t", async ({ signal }) => {
        try { await sleep(1e9, null, { signal }); } finally { await sleep(20); console.log("cleaned", signal.reason.name); }
      });`,
      { killGraceMs: NEVER_MS },
    );
    const { outcome, log } = await run("t", { timeoutMs: 400 });
    expect(outcome).toMatchObject({ kind: "failed", timedOut: true, error: { name: "TimeoutError" } });
    expect(log).toBe("cleaned TimeoutError\nTimeoutError: Timed out after 400ms (executionTimeout).\n");
  });

  it("ends a busy loop, and the slot is used again", async () => {
    const { run } = await openPool(`d.task("t", () => { for (;;); }); d.task("ok", () => 1);`, {
      killGraceMs: NEVER_MS,
    });
    const [busy, next] = await Promise.all([run("t", { timeoutMs: 30 }), run("ok")]);
    expect([busy.outcome.timedOut, next.output]).toEqual([true, 1]);
  });

  it("is put to the retry policy", async () => {
    const { run } = await openPool(
      `d.task("t", { retryPolicy: (e) => ({ action: "skip", reason: e.name }) }, forever);`,
    );
    const { outcome } = await run("t", { timeoutMs: 400 });
    expect(outcome.decision).toEqual({ action: "skip", reason: "TimeoutError" });
  });

  it("does not fire at once when it is longer than a timer can be", async () => {
    const { run } = await openPool(`d.task("t", () => sleep(20, 1));`);
    expect((await run("t", { timeoutMs: 40 * 86_400_000 })).output).toBe(1);
  });
});

describe("a stop", () => {
  it("sends SIGTERM to children and grandchildren", async () => {
    const { start } = await openPool(
      `d.task("t", () => {
        cp.spawn("sh", ["-c", "trap 'echo heard; exit' TERM; sleep 999 & echo $$ $! up; wait"], { stdio: "inherit" });
        return forever();
      });`,
      { killGraceMs: NEVER_MS },
    );
    const running = start("t");
    const pids = pidsIn(await running.logged("up"));
    running.stop();
    const { outcome, log } = await running.done;
    expect(outcome).toEqual({ kind: "stopped", started: true });
    expect(log).toMatch(/heard\nStopped: it was cleared\n$/);
    expect(pids.filter(isAlive)).toEqual([]);
  });

  it("kills what ignores SIGTERM before it reports, detached children too", async () => {
    const { start } = await openPool(
      `d.task("t", () => {
        process.on("SIGTERM", () => {});
        const stubborn = (detached) => cp.spawn("sh", ["-c", "trap '' TERM; sleep 999"], { detached }).pid;
        console.log(process.pid, stubborn(false), stubborn(true), "up");
        for (;;);
      });`,
      { killGraceMs: 100 },
    );
    const running = start("t");
    const pids = pidsIn(await running.logged("up"));
    expect(pids.filter(isAlive)).toHaveLength(3);
    running.stop();
    expect((await running.done).outcome.kind).toBe("stopped");
    expect(pids.filter(isAlive)).toEqual([]);
  });

  it("takes a waiting try out unstarted, as closing does", async () => {
    const { start, pool, run } = await openPool(`d.task("t", () => { console.log("up"); return forever(); });`);
    const [first, second, third] = [start("t"), start("t"), start("t")];
    await first.logged("up");
    second.stop();
    expect((await second.done).outcome).toEqual({ kind: "stopped", started: false });
    await pool.close();
    const ends = await Promise.all([first.done, third.done, run("t")]);
    expect(ends.map(({ outcome }) => outcome.started)).toEqual([true, false, false]);
    expect(pool.processCount).toBe(0);
  });
});

it("leaves no process behind when its parent is killed", async () => {
  const { folder, bundle } = await openPool(`d.task("t", () => {
    process.on("SIGTERM", () => {});
    const grandchild = cp.execSync("sleep 999 >/dev/null 2>&1 & echo $!").toString().trim();
    console.log(process.pid, grandchild, cp.spawn("sleep", ["999"], { detached: true }).pid);
    for (;;);
  });`);
  const options = { runnerPath: RUNNER_PATH, dagsFolder: folder, size: 1, limits: DEFAULT_LIMITS, services: {} };
  const contents = `import { ProcessPool } from "../../src/processes/process-pool.ts";
    const [options, bundle, request] = ${JSON.stringify([options, bundle, requestFor(bundle, "t")])};
    const logs = { append: (key, chunk) => process.stdout.write(chunk) };
    new ProcessPool({ ...options, logs, bundle: () => bundle }).runTry(request);`;
  const outfile = join(folder, "parent.cjs");
  buildSync({ stdin: { contents, resolveDir: import.meta.dirname }, bundle: true, platform: "node", outfile });
  const parent = spawn(process.execPath, [outfile], { stdio: ["ignore", "pipe", "inherit"] });
  const pids = pidsIn(String(await once(parent.stdout, "data")));
  expect(pids.filter(isAlive)).toHaveLength(3);
  parent.kill("SIGKILL");
  await vi.waitFor(() => expect(pids.filter(isAlive)).toEqual([]), { timeout: 60_000, interval: 10 });
});
