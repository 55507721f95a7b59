import { expect, test } from "vitest";
import { layOut, nearest, nodesOf } from "./graph-layout.ts";

const task = (id: string, upstream: string[] = [], group: string | null = null) => ({
  id,
  upstream,
  group,
  operator: "task",
  mapping: null,
  triggerRule: "all_success",
});
const specOf = (tasks: object[]): any => ({ tasks, groups: [{ id: "g", parent: null }] });
const ids = (prefix: string, length: number) => Array.from({ length }, (_, n) => `${prefix}${n}`);

test("a folded group is one node, even when a path leaves it and comes back", () => {
  const spec = specOf([task("g.a", [], "g"), task("out", ["g.a"]), task("g.b", ["out", "g.a"], "g")]);
  const folded = layOut(nodesOf(spec, () => true));
  expect([folded.nodes.map(({ label }) => label), folded.edges.length]).toEqual([["g", "out"], 2]);
  const open = layOut(nodesOf(spec, () => false));
  expect([open.nodes.map(({ label }) => label), open.groups.length, open.edges.length]).toEqual([
    ["a", "out", "b"],
    1,
    3,
  ]);
});

test("a long chain is cut to the tasks around the selected one", () => {
  const chain = nodesOf(specOf(ids("t", 1000).map((id, n) => task(id, n === 0 ? [] : [`t${n - 1}`]))), () => false);
  const shown = nearest(chain, "t500").map(({ id }) => id);
  expect([shown.length, shown[0], shown.at(-1)]).toEqual([250, "t375", "t624"]);
  expect(layOut(nearest(chain, "t500")).edges).toHaveLength(249);
});

test("dense edges leave room for fewer tasks", () => {
  const cross = nodesOf(
    specOf([...ids("a", 100).map((id) => task(id)), ...ids("b", 100).map((id) => task(id, ids("a", 100)))]),
    () => false,
  );
  expect(nearest(cross, "a0").map(({ id }) => id)).toEqual([...ids("a", 8), ...ids("b", 100)]);
});
