import { expect, it } from "vitest";
import { isAlive } from "../support/pool.ts";
import { eventually } from "../support/project.ts";
import type { Site } from "./site.ts";

/** What holds on every executor. */
export function executorSuite(open: () => Promise<Site>) {
  it("brings back each kind of ending, with its log", async () => {
    const { start, store, addBundle } = await open();
    await store.variables.put([{ key: "api_token", value: "hunter22", description: null }]);
    const conf = { text: "é\0\ud800'\"\\" };
    const [echo, thrown, skip, exit, secret] = [
      start("echo", { conf }),
      start("throw"),
      start("skip"),
      start("exit"),
      start("secret"),
    ];
    const slow = start("gated", { timeoutMs: 50 });
    const unloadable = start("echo", { bundle: (await addBundle(`import "left-out";`)).hash });

    expect(await echo.output()).toEqual(conf);
    await echo.worker();
    expect(await thrown.outcome()).toMatchObject({ kind: "failed", error: { name: "RangeError", message: "too far" } });
    expect(await skip.outcome()).toEqual({ kind: "skipped", reason: "no data" });
    expect((await exit.outcome()).error.message).toContain("process.exit(3)");
    expect(await slow.outcome()).toMatchObject({ kind: "failed", timedOut: true });
    expect((await unloadable.outcome()).error.message).toContain('the package "left-out" is not installed');
    expect((await secret.output()).filter((name: string) => /^MILLRACE_(DATABASE|SECRET|REDIS)/.test(name))).toEqual(
      [],
    );
    await store.logs.flush();
    expect([await echo.log(), await secret.log()]).toEqual(["hello\n", "***\n"]);
  });

  it("stops a try, and reports that once its process is gone", async () => {
    const { start } = await open();
    const unstarted = start("gated");
    unstarted.stop();
    const running = start("gated");
    const pid = await running.pid();
    running.stop();
    expect(await running.outcome()).toEqual({ kind: "stopped", started: true });
    expect(isAlive(pid)).toBe(false);
    expect([await unstarted.outcome(), unstarted.starts()]).toEqual([{ kind: "stopped", started: false }, 0]);
  });
}

/** What holds on those whose tries outlive the scheduler. */
export function adoptionSuite(open: () => Promise<Site>) {
  it("adopts tries that run, have ended or wait, and runs none again", async () => {
    const { start, restart, outcomeOf, store } = await open();
    const [running, ending] = [start("gated"), start("gated")];
    await Promise.all([running.pid(), ending.pid()]);
    const waiting = start("gated");
    const all = [running, ending, waiting];
    await restart([...all.map(({ token }) => token), "never-sent"], async () => {
      ending.open();
      await eventually(async () => (await store.remote.progress([ending.token]))[0]?.result);
    });
    expect(await outcomeOf("never-sent")).toEqual({ kind: "stopped", started: false });
    expect(running.hasEnded()).toBe(false);
    for (const one of all) {
      one.open();
      expect([(await one.outcome()).kind, one.starts()]).toEqual(["success", 1]);
    }
  });
}
