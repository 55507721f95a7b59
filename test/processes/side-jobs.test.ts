import { describe, expect, it } from "vitest";
import { callbackLogKey } from "../../src/model/callbacks.ts";
import { DEFAULT_LIMITS } from "../../src/model/limits.ts";
import { openPool } from "../support/pool.ts";

describe("describing a file", () => {
  it("gives its DAGs", async () => {
    const { pool, bundle } = await openPool(`d.task("t", () => 1);`);
    expect(await pool.describe(bundle)).toMatchObject({ dags: [{ id: "d" }], problems: [] });
  });

  it.each([
    ["throws", "\nnull.x;", "TypeError: Cannot read", 2],
    ["exits", "\nprocess.exit(0);", "process.exit(0) was called", 2],
    ["never settles", "await new Promise(() => {});", "can never settle", null],
    ["lacks a package", `import "left-out";`, 'the package "left-out" is not installed', 1],
  ])("reports one that %s", async (_, source, message, line) => {
    const { pool, bundle } = await openPool(source);
    const { problems } = await pool.describe(bundle);
    expect(problems).toMatchObject([{ message: expect.stringContaining(message), place: { file: "d.ts", line } }]);
  });

  it("gives up on one that loops", async () => {
    const { pool, bundle } = await openPool("for (;;);", { limits: { ...DEFAULT_LIMITS, loadTimeoutMs: 50 } });
    expect((await pool.describe(bundle)).problems[0]?.message).toContain("did not load within 50ms");
  });
});

it("checks a conf against the DAG's params", async () => {
  const { pool, bundle } = await openPool(`import { z } from "zod";
    export const p = dag("p", { params: z.object({ n: z.number() }) }); p.task("t", () => 1);`);
  expect(await pool.checkConf(bundle.hash, "p", { n: 1 })).toBeNull();
  expect(await pool.checkConf(bundle.hash, "p", { n: "one" })).toContain("expected number");
});

it("runs callbacks while every slot is taken, and logs an error once", async () => {
  const { pool, bundle, start, logOf } = await openPool(`d.task("t", {
    onFailureCallback: [(ctx) => console.log(ctx.taskId), () => { throw new Error("no pager"); }, () => process.exit(1)],
  }, () => { console.log("up"); return forever(); });`);
  await start("t").logged("up");
  const call = async (index: number) => {
    const callback: any = {
      id: -1 - index,
      runKey: 1,
      bundle: bundle.hash,
      target: { kind: "task", taskId: "t", event: "failure", index },
      facts: { dagId: "d", taskId: "t", logicalDate: 0, intervalStart: 0, intervalEnd: 0, timezone: "UTC" },
    };
    return [await pool.runCallback(callback), logOf(callbackLogKey(callback))];
  };
  expect(await call(0)).toEqual([null, "t\n"]);
  const [error, log] = await call(1);
  expect([error, log?.match(/no pager/g)?.length]).toEqual(["Error: no pager", 1]);
  expect((await call(2))[0]).toContain("process.exit(1)");
});
