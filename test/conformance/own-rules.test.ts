import { expect, test } from "vitest";
import { retryDelayMs } from "../../src/rules/try-ending.ts";
import { DAY, dagSpec, ok, openRig } from "../support/rig.ts";

// What docs/coming-from-airflow.md promises, where no recording or other test shows it.

const hold = () => "hold" as const;
const overList = { mappings: [{ id: "m", over: { taskId: "list", path: [] } }] };

test("a teardown waits for all the work between it and its setups", async () => {
  const spec = dagSpec({
    up: { kind: "setup" },
    quick: ["up"],
    slow: ["up"],
    either: { upstream: ["quick", "slow"], triggerRule: "one_success" },
    down: { kind: "teardown", upstream: ["up", "either"], setups: ["up"], triggerRule: "all_done_setup_success" },
  });
  const rig = await openRig(spec, ({ taskId }) => (taskId === "slow" ? "hold" : ok()));
  await rig.run();
  expect(await rig.states()).toMatchObject({ either: "success", down: "none" });
  await rig.finish("slow");
  expect((await rig.states()).down).toBe("success");
});

test("a mapped always task waits for its list", async () => {
  const each = { upstream: ["list"], mapping: "m", triggerRule: "always" as const };
  const rig = await openRig(dagSpec({ list: [], each }, overList), hold);
  await rig.run();
  expect([rig.live(), (await rig.states()).each]).toEqual([["list"], "none"]);
  await rig.finish("list", ok(["x", "y"]));
  expect(rig.live()).toEqual(["each[0]", "each[1]"]);
});

test.each([["text"], [Array(101).fill(0)]])(
  "a bad list (%#) fails the mapped task, and not its source",
  async (list) => {
    const rig = await openRig(dagSpec({ list: [], each: { upstream: ["list"], mapping: "m" } }, overList), () =>
      ok(list),
    );
    await rig.run();
    expect(await rig.states()).toEqual({ list: "success", each: "failed" });
  },
);

test("a try has 24 hours by default", async () => {
  const rig = await openRig(dagSpec({ a: [] }));
  await rig.run();
  expect(rig.requests).toMatchObject([{ timeoutMs: DAY }]);
});

test("priorityWeight is not added up along edges", async () => {
  const spec = dagSpec({ head: [], tail: { upstream: ["head"], priorityWeight: 9 }, lone: { priorityWeight: 2 } });
  const rig = await openRig(spec, undefined, { parallelism: 1 });
  await rig.run();
  expect(rig.ran()).toEqual(["lone", "head", "tail"]);
});

test("the default pool and a run have no limit of their own", async () => {
  const tasks = Object.fromEntries(Array.from({ length: 200 }, (_, nth) => [`t${nth}`, []]));
  const rig = await openRig(dagSpec(tasks), hold, { parallelism: 500 });
  await rig.run();
  expect(rig.live()).toHaveLength(200);
});

test("maxRetryDelay caps only backoff", () => {
  const [plain] = dagSpec({ a: { retryDelayMs: 3 * DAY } }).tasks;
  expect([retryDelayMs(plain!, 0), retryDelayMs({ ...plain!, retryBackoff: 2 }, 0)]).toEqual([3 * DAY, DAY]);
});

test("a mark is heard by listeners, and calls no callback", async () => {
  const spec = dagSpec({ a: { callbacks: { failure: 1 } } }, { callbacks: { failure: 1 } });
  const rig = await openRig(spec, hold);
  await rig.define(spec, { listeners: [["onTaskInstanceFailed", "onDagRunFailed"]] });
  const [{ runId }] = (await rig.run()) as any;
  await rig.do({ type: "mark_run", dagId: "d", runId, state: "failed" });
  expect(rig.callbacks.map(({ target }) => target.event).sort()).toEqual(["onDagRunFailed", "onTaskInstanceFailed"]);
});
