import fc from "fast-check";
import { expect, test } from "vitest";
import { TRIGGER_RULES } from "../../src/model/states.ts";
import { dagSpec, openRig, type Rig } from "../support/rig.ts";
import { playAll, recordedCases, type Scenario } from "../support/scenarios.ts";

let plays = 0;

/** Each number picks which of the running tries ends next. */
function playInOrder(rig: Rig, scenario: Scenario, order: number[]) {
  let turn = 0;
  rig.pick = (count) => order[turn++ % order.length]! % count;
  return playAll(rig, { ...scenario, id: `play-${plays++}` }, { runOutcome: "all" });
}

const orders = fc.array(fc.nat(11), { minLength: 8, maxLength: 8 });

test.each(recordedCases("order-dependent.json"))("$id, which depends on the order in Airflow", async (scenario) => {
  const rig = await openRig(dagSpec({}));
  const first = await playInOrder(rig, scenario, [0]);
  for (const order of fc.sample(orders, { seed: 1, numRuns: 15 })) {
    expect(await playInOrder(rig, scenario, order)).toEqual(first);
  }
});

const tries = fc.array(fc.constantFrom("success", "success", "success", "fail", "fatal", "skip"), {
  minLength: 1,
  maxLength: 2,
});
const drawnTask = fc.record({
  above: fc.uniqueArray(fc.nat(7), { maxLength: 3 }),
  kind: fc.constantFrom("task", "task", "task", "branch", "short_circuit", "mapped", "setup", "teardown"),
  trigger_rule: fc.constantFrom(...TRIGGER_RULES.filter((rule) => rule !== "all_done_setup_success")),
  retries: fc.nat(1),
  tries,
  items: fc.array(tries, { maxLength: 3 }),
  chosen: fc.boolean(),
  proceed: fc.boolean(),
  ignore_downstream_trigger_rules: fc.boolean(),
});

const scenarios = fc.array(drawnTask, { minLength: 4, maxLength: 9 }).map((drawn): Scenario => {
  const ids = (nth: number, above: number[]) => [...new Set(nth === 0 ? [] : above.map((n) => `t${n % nth}`))];
  const tasks: any[] = drawn.map((task, nth) => ({ ...task, id: `t${nth}`, upstream: ids(nth, task.above) }));
  for (const task of tasks) {
    task.follow = tasks.filter((other) => other.chosen && other.upstream.includes(task.id)).map(({ id }) => id);
    const source = tasks.find(({ id, kind }) => task.upstream.includes(id) && kind !== "mapped");
    if (task.kind === "mapped" && source) task.over = source.id;
    else Object.assign(task, { kind: task.kind === "mapped" ? "task" : task.kind, items: undefined });
  }
  const date = "2026-03-09";
  const clear = { do: "clear", tasks: ["t1"], start: date, end: date, downstream: true };
  return { id: "", tasks, dates: [date], steps: [{ do: "run" }, clear, { do: "run" }] };
});

test("finishing order changes no final state and no try number", async () => {
  const rig = await openRig(dagSpec({}));
  await fc.assert(
    fc.asyncProperty(scenarios, orders, orders, async (scenario, one, other) => {
      const first = await playInOrder(rig, scenario, one);
      expect(await playInOrder(rig, scenario, other)).toEqual(first);
      expect(["success", "failed"]).toContain(first.at(-1)!["2026-03-09"]!.run);
    }),
    { seed: 2, numRuns: Number(process.env.ORDER_RUNS ?? 150) },
  );
  expect(rig.troubles).toEqual([]);
});
