import { describe, expect, test } from "vitest";
import type { TaskSpec } from "../../src/model/spec.ts";
import { decodeValue } from "../../src/model/values.ts";
import { dagSpec, fail, ok, openRig, type Script } from "../support/rig.ts";

const from = (taskId: string) => ({ value: { taskId, path: [] } });

/** `list`, then the members as one mapped group over its output, then `collect`. */
function mapped(
  members: Record<string, Partial<TaskSpec>>,
  script: Script = () => undefined,
  list = (_try: number): unknown => ["x", "y", "z"],
) {
  const last = Object.keys(members).at(-1)!;
  const group = Object.entries(members).map(([id, task]) => [id, { upstream: ["list"], mapping: "m", ...task }]);
  const collect = { upstream: [last], inputs: from(last), triggerRule: "all_done" as const };
  const spec = dagSpec(
    { list: [], ...Object.fromEntries(group), collect },
    { mappings: [{ id: "m", over: { taskId: "list", path: [] } }] },
  );
  return openRig(spec, (request) =>
    request.taskId === "list" ? ok(list(request.tryNumber)) : (script(request) ?? ok(decodeValue(request.item))),
  );
}

const collected = (rig: { requests: any[] }) => decodeValue(Object.values<string>(rig.requests.at(-1).inputs)[0]);

describe("a mapped task", () => {
  test("keeps its outputs at their indexes", async () => {
    const rig = await mapped({ a: {} }, ({ mapIndex }) => (mapIndex > 0 ? fail : undefined));
    await rig.run();
    expect(collected(rig)).toStrictEqual(["x", undefined, undefined]);
  });

  test.each([
    [[], "skipped", "the list that it maps over is empty"],
    [{ files: [] }, "failed", "the output of list, which is of type object"],
    [Array(101).fill(0), "failed", "MILLRACE_MAX_MAP_LENGTH"],
  ])("over a list that is empty, no list or too long (%#)", async (list, state, reason) => {
    const rig = await mapped({ a: {} }, undefined, () => list);
    await rig.run();
    expect((await rig.instances()).a).toMatchObject({ state, reason: expect.stringContaining(reason) });
  });

  test("follows its list as that shrinks, empties and grows across clears", async () => {
    const lists = [["a", "b", "c"], ["d"], [], ["e", "f", "g", "h"]];
    const rig = await mapped({ a: {} }, undefined, (tryNumber) => lists[tryNumber - 1]);
    await rig.run();
    for (const list of lists.slice(1)) {
      await rig.clear(["list"], { downstream: true });
      expect([collected(rig), await rig.runStates()]).toEqual([list, ["success"]]);
    }
    expect(Object.keys(await rig.states())).toEqual(["a[0]", "a[1]", "a[2]", "a[3]", "collect", "list"]);
  });

  test("whose outputs are too large to gather fails the task that would get them, and no other", async () => {
    const rig = await mapped({ a: {} }, () => ok("x".repeat(400_000)));
    await rig.run();
    expect((await rig.instances()).collect).toMatchObject({
      state: "failed",
      reason: expect.stringMatching(/outputs of a come to 1200006 bytes.*MILLRACE_MAX_INPUT_BYTES/),
    });
    expect([rig.ran().includes("collect"), rig.troubles]).toEqual([false, []]);
  });

  test("runs again when a clear moves its run to the code that made it mapped", async () => {
    const rig = await mapped({ a: { mapping: null } });
    await rig.define(dagSpec({ list: [], a: ["list"], collect: ["a"] }));
    await rig.run();
    const tasks = {
      list: [],
      a: { upstream: ["list"], mapping: "m" },
      collect: { upstream: ["a"], inputs: from("a") },
    };
    await rig.define(dagSpec(tasks, { mappings: [{ id: "m", over: { taskId: "list", path: [] } }] }));
    await rig.clear(["collect"]);
    expect(collected(rig)).toEqual(["x", "y", "z"]);
  });

  test("has its items again after a restart", async () => {
    const rig = await mapped({ a: {} }, ({ mapIndex, tryNumber }) =>
      mapIndex === 1 && tryNumber === 1 ? "hold" : undefined,
    );
    const runKeys = (await rig.run()).map(({ key }) => key);
    await rig.start();
    await rig.do({ type: "watch", runKeys, backfillIds: [] });
    expect(collected(rig)).toEqual(["x", "y", "z"]);
  });
});

describe("a mapped group", () => {
  test("settles no rule before it has expanded", async () => {
    const rig = await mapped({ a: {}, b: { upstream: ["a"], triggerRule: "none_failed_min_one_success" } });
    await rig.run();
    expect(rig.ran().filter((name) => name.startsWith("b"))).toEqual(["b[0]", "b[1]", "b[2]"]);
  });

  test("judges each index by itself", async () => {
    const rig = await mapped(
      { work: {}, handler: { upstream: ["work"], triggerRule: "one_failed" } },
      ({ taskId, mapIndex }) => (taskId === "work" && mapIndex === 1 ? fail : undefined),
    );
    await rig.run();
    expect(await rig.states()).toMatchObject({
      "handler[0]": "skipped",
      "handler[1]": "success",
      "handler[2]": "skipped",
    });
  });

  test("branches for each index by itself", async () => {
    const choose: Script = ({ taskId, mapIndex }) =>
      taskId === "pick" ? { kind: "success", choice: [["left"], ["right"], []][mapIndex] } : undefined;
    const rig = await mapped(
      { pick: { kind: "branch" }, left: { upstream: ["pick"] }, right: { upstream: ["pick"] } },
      choose,
    );
    await rig.run();
    expect(rig.ran().filter((name) => /left|right/.test(name))).toEqual(["left[0]", "right[1]"]);
  });

  test("gives each index its own input, at its own pace", async () => {
    const rig = await mapped(
      { produce: {}, consume: { upstream: ["produce"], inputs: from("produce") } },
      ({ taskId, mapIndex }) =>
        taskId === "produce" && mapIndex === 1 ? { kind: "reschedule", delayMs: 1000 } : undefined,
    );
    await rig.run();
    const consumers = rig.requests.filter(({ taskId }) => taskId === "consume");
    expect(consumers.map(({ mapIndex, inputs }) => [mapIndex, decodeValue(inputs?.produce)])).toEqual([
      [0, "x"],
      [2, "z"],
    ]);
    expect((await rig.states())["consume[1]"]).toBe("none");
  });

  test("clears one index with only its own downstream and the collector", async () => {
    const rig = await mapped({ a: {}, b: { upstream: ["a"] } });
    await rig.run();
    const before = rig.ran().length;
    await rig.do({ type: "clear", dagId: "d", tasks: [{ taskId: "a", mapIndex: 1 }], downstream: true });
    expect([rig.ran().slice(before), collected(rig)]).toEqual([
      ["a[1]", "b[1]", "collect"],
      ["x", "y", "z"],
    ]);
  });
});
