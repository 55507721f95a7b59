import { expect, test } from "vitest";
import { DAG_DEFAULTS, TASK_DEFAULTS } from "../../model/defaults.ts";
import type { DagSpec } from "../../model/spec.ts";
import { dot, mermaid } from "./graph-languages.ts";
import { textGraph } from "./text-graph.ts";

const task = (id: string, upstream: string[] = [], more = {}) => ({ ...TASK_DEFAULTS, id, upstream, ...more });
const dagOf = (tasks, groups = []): DagSpec => ({ ...DAG_DEFAULTS, id: "graph", tasks, groups });
const drawn = (tasks) =>
  textGraph(dagOf(tasks)).map((line) => line.map((span) => (typeof span === "string" ? span : span[1])).join(""));
const names = (count: number) => Array.from({ length: count }, (_, at) => `t${at}`);

test("lines fork, pass behind others and join", () => {
  const tasks = [
    task("a"),
    task("b", ["a"]),
    task("c", ["a"]),
    task("d", ["b"]),
    task("e", ["a", "c", "d"], { triggerRule: "all_done" }),
    task("alone"),
  ];
  expect(`\n${drawn(tasks).join("\n")}\n`).toMatchInlineSnapshot(`
    "
    ●      a
    ├─●    b
    ├─│─●  c
    ├─│─╯
    │ ●    d
    ├─╯
    ●      e  (all_done)

    ●      alone
    "
  `);
});

test("a wide fan stays narrow, and a tangle becomes a list", () => {
  const fan = drawn([task("start"), ...names(5000).map((id) => task(id, ["start"])), task("end", names(5000))]);
  expect(Math.max(...fan.map((line) => line.length))).toBeLessThan(15);
  const tangle = drawn([...names(20).map((id) => task(id)), ...names(20).map((id) => task(`${id}_next`, [id]))]);
  expect(tangle.at(-1)).toBe("t19_next  ← t19");
});

test("ids and kinds stay text in Mermaid and DOT", () => {
  const spec = dagOf(
    [task("end"), task("node.__a--b__", ["end"], { group: "node", operator: '"]<b>\\N' })],
    [{ id: "node", parent: null, mapped: true, doc: null }],
  );
  expect(mermaid(spec)).toMatchInlineSnapshot(`
    "flowchart LR
      n0["end"]
      subgraph n2 ["node (mapped)"]
        n1["#95;#95;a--b#95;#95;<br>#34;#93;#60;b#62;#92;N"]
      end
      n0 --> n1
    "
  `);
  expect(dot(spec)).toMatchInlineSnapshot(`
    "digraph "graph" {
      rankdir=LR
      node [shape=box, style=rounded]
      "end" [label="end"]
      subgraph "cluster_node" { label="node (mapped)"
        "node.__a--b__" [label="__a--b__\\n\\"]<b>\\\\N"]
      }
      "end" -> "node.__a--b__"
    }
    "
  `);
});
