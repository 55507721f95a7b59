import { describe, expect, it } from "vitest";
import { openPool } from "../support/pool.ts";

describe("a try's log", () => {
  it("holds its own bytes and no other's, in order across stdout, stderr and children", async () => {
    const { start } = await openPool(
      `d.task("t", ({ tryNumber: n }) => {
        console.log("out", n); console.error("err", n);
        if (n % 50 === 0) cp.execSync("true", { stdio: "inherit" });
        fs.writeSync(1, "x".repeat((n * 977) % 70000)); process.stderr.write("end " + n);
      });
      d.task("child", () => { console.log(1); cp.execSync("echo 2; echo 3 >&2", { stdio: "inherit" }); console.error(4); });`,
      { size: 2 },
    );
    const tries = Array.from({ length: 300 }, () => start("t"));
    for (const { request, done } of tries) {
      const n = request.tryNumber;
      expect((await done).log).toBe(`out ${n}\nerr ${n}\n${"x".repeat((n * 977) % 70000)}end ${n}`);
    }
    expect((await start("child").done).log).toBe("1\n2\n3\n4\n");
  });

  it("loses nothing to process.exit, which is a failure even with code 0", async () => {
    const { run } = await openPool(`
      d.task("t", () => { for (let i = 0; i < 20000; i++) console.log("line " + i); process.exit(0); });`);
    const { outcome, log } = await run("t");
    expect(outcome).toMatchObject({ kind: "failed", error: { name: "ProcessExitError", place: { line: 2 } } });
    expect(log.match(/^line \d+$/gm)).toHaveLength(20000);
  });

  it("can be followed while the try runs", async () => {
    const { start } = await openPool(`d.task("t", () => { process.stdout.write("so far"); return forever(); });`);
    expect(await start("t").logged("so far")).toBe("so far");
  });

  it("gets what the try prints after its end, and the next try does not", async () => {
    const { start, run } = await openPool(`
      let release;
      d.task("early", () => { new Promise((resolve) => { release = resolve; }).then(() => console.log("late")); });
      d.task("next", async () => { release(); await sleep(1); console.log("own"); });`);
    const early = start("early");
    await early.done;
    expect((await run("next")).log).toBe("own\n");
    expect(await early.logged("late")).toBe("late\n");
  });

  it("carries a large result past a child that prints all the while", async () => {
    const { run } = await openPool(`
      d.task("t", async () => { cp.spawn("yes", { stdio: "inherit" }); await sleep(5); return "é€".repeat(500000); });`);
    const { output, log } = await run("t");
    expect(output === "é€".repeat(500000)).toBe(true);
    expect(log).toMatch(/^[y\n]*$/);
  });

  it("holds a flood back while the store is behind, and other tries go on", async () => {
    let held = 0;
    const full = deferred();
    const logs = {
      append(key: { taskId: string }, chunk: Uint8Array) {
        if (key.taskId !== "flood") return Promise.resolve();
        held += chunk.length;
        if (held > 1024 * 1024) full.resolve(null);
        return new Promise<void>(() => {});
      },
    };
    const { start, run } = await openPool(
      `d.task("flood", () => { for (;;) console.log("x".repeat(1000)); });
      d.task("other", () => { console.log("hello"); return 1; });`,
      { size: 2, logs },
    );
    const flood = start("flood");
    await full.promise;
    for (let i = 0; i < 200; i++) expect((await run("other")).output).toBe(1);
    flood.stop();
    expect((await flood.done).outcome).toEqual({ kind: "stopped", started: true });
    expect(held).toBeLessThan(3 * 1024 * 1024);
  });

  it("does not fail the try when it cannot be stored, and says so once", async () => {
    const troubles: string[] = [];
    const { run } = await openPool(`d.task("t", () => { console.log("x".repeat(600000)); return 1; });`, {
      logs: { append: () => Promise.reject(new Error("disk full")) },
      onTrouble: (message) => troubles.push(message),
    });
    expect((await run("t")).output).toBe(1);
    expect(troubles).toEqual(["Part of a task's log could not be stored: disk full"]);
  });
});

function deferred() {
  let resolve!: (value: unknown) => void;
  const promise = new Promise((given) => {
    resolve = given;
  });
  return { promise, resolve };
}
