import { expect, test } from "vitest";
import { TASK_STATES } from "../../src/model/states.ts";
import { groupKey, rowsOf, stateAt, taskKey } from "./rows.ts";

const spec: any = {
  groups: [
    { id: "a", parent: null },
    { id: "a.b", parent: "a" },
  ],
  tasks: [
    { id: "a.first", group: "a", mapping: null },
    { id: "constructor", group: null, mapping: "constructor" },
    { id: "a.b.last", group: "a.b", mapping: null },
  ],
};
const codes = (...states: any[]) =>
  states.map((state) => (state ? TASK_STATES.indexOf(state).toString(36) : ".")).join("");
const runs: any[] = [
  {
    cells: codes("success", "running", "failed", null),
    mapped: { constructor: { success: 1, running: 2 } },
    indexes: { constructor: codes("success", "running") },
  },
  { cells: codes(null, "none", null, "success"), mapped: {}, indexes: {} },
];
const grid = { taskIds: [...spec.tasks.map(({ id }: any) => id), "gone"], runs };

const drawn = (toggled: string[], search = "") =>
  rowsOf(spec, grid, { toggled: new Set(toggled), search }).map(
    (row) =>
      `${"  ".repeat(row.depth)}${row.label} ${runs.map((run) => stateAt(TASK_STATES, run, row) ?? "-").join(" ")}`,
  );

test("a group gathers its tasks and sums them up, and tasks of older runs come last", () => {
  expect(drawn([])).toEqual([
    "a failed -",
    "  first success -",
    "  b failed -",
    "    last failed -",
    "constructor running none",
    "gone - success",
  ]);
});

test("groups fold, and mapped tasks unfold", () => {
  expect(drawn([groupKey("a"), taskKey("constructor")])).toEqual([
    "a failed -",
    "constructor running none",
    "  [0] success -",
    "  [1] and more running -",
    "gone - success",
  ]);
});

test("a search keeps the groups of what it finds", () => {
  expect(drawn([], " LAST ")).toEqual(["a failed -", "  b failed -", "    last failed -"]);
});
