import { expect, test } from "vitest";
import { dagSpec, openRig } from "../support/rig.ts";
import { playAll, recordedScenarios, type Snapshot } from "../support/scenarios.ts";

type Change = { run?: string } & Record<string, [string, number] | null | string>;

const failedAbove: [string, number] = ["upstream_failed", 0];
const ranOnce: [string, number] = ["success", 1];
const unrun: [string, number] = ["skipped", 0];
const unstarted: [string, number] = ["none", 0];

/** For each step and date, what Millrace gives in place of Airflow's result. Null is an instance that is not there. */
const OURS: Record<string, Change[][]> = {
  "branch-cleared-alone-overwrites-children": [[], [], [{ right: failedAbove }]],
  "branch-overwrites-finished-child": [[], [], [{ b: ranOnce }]],
  "short-circuit-clear-grandchild": [[], [], [{ report: unrun, end: unrun }]],
  "random-006": [[], [], [{ c: failedAbove }]],
  "random-052": [[], [], [{ h: unrun }]],
  "random-065": [[{ c: ranOnce }]],
  "random-092": [[{ run: "success", b: null, "b[0]": ranOnce, "b[1]": ranOnce, c: ["skipped", 1], d: unrun }]],
  "random-099": [
    [
      { run: "failed", d: failedAbove, e: failedAbove },
      { d: unstarted, e: unstarted },
    ],
  ],
  "random-105": [[{ run: "failed", f: failedAbove }]],
  "random-117": [[{ c: ranOnce }]],
  "random-118": [[{ c: ranOnce }], [{ c: ranOnce }], [{ c: ranOnce }]],
  "random-135": [[{ i: failedAbove }], [], []],
  "random-148": Array(5).fill([{ d: unrun }]),
  "random-168": [[{ run: "failed", f: failedAbove, h: failedAbove, j: failedAbove, k: failedAbove }]],
};

function changed(airflow: Snapshot, changes: Change[]) {
  const dates = Object.entries(airflow).map(([date, recorded], nth) => {
    const { run = recorded.run, ...cells } = changes[nth] ?? {};
    const tasks = Object.entries({ ...recorded.tasks, ...cells }).filter(([, cell]) => cell !== null);
    return [date, { run, tasks: Object.fromEntries(tasks) }];
  });
  return Object.fromEntries(dates);
}

test.each(recordedScenarios("differences.jsonl"))("$id: $differs", async (scenario) => {
  const ours = scenario.steps.map((step, nth) => changed(step.expect, OURS[scenario.id]![nth]!));
  expect(await playAll(await openRig(dagSpec({})), scenario)).toEqual(ours);
});
