import { DEFAULT_POOL } from "../../model/defaults.ts";
import type { DagSpec } from "../../model/spec.ts";
import { nearestName } from "../../model/text/nearest-name.ts";
import { shellWord } from "../../model/text/shell-word.ts";
import type { DagGraph, TaskNode } from "../dag-graph.ts";
import { listNames } from "../phrases.ts";
import { claimsOf, describeShortage, shortageOf } from "../slots.ts";
import type { Remark, Spell } from "./remark.ts";

/** Slots by pool name. Null where there is no database yet, and pools may still be made before the DAG runs. */
export type PoolSizes = ReadonlyMap<string, number> | null;

const guess = (name: string | null | undefined): string => (name ? `Did you mean "${name}"? ` : "");

export function* poolRemarks(dag: DagSpec, { spec: task }: TaskNode, pools: PoolSizes): Generator<Remark> {
  if (task.kind === "empty") return;
  const sizes = pools ?? new Map([[DEFAULT_POOL, -1]]);
  const shortage = shortageOf(claimsOf(dag, task, 0).slice(0, 1), {
    used: () => 0,
    poolSize: (name) => sizes.get(name),
  });
  if (shortage === undefined) return;
  const command = `millrace pools set ${shellWord(task.pool)} ${task.poolSlots}`;
  const message = `would wait for ever: ${describeShortage(shortage)}.`;
  if (shortage.is === "no_such_pool") {
    const fix = `${guess(nearestName(task.pool, sizes.keys()))}To make the pool, run: ${command}`;
    yield { code: "unknown-pool", severity: pools === null ? "warning" : "error", task, message, fix };
  } else {
    // A pool with no slots is how people hold work back on purpose.
    const severity = shortage.size === 0 ? "warning" : "error";
    yield { code: "never-runs", severity, task, message, fix: `To make room, run: ${command}` };
  }
}

export function* branchTargetRemarks(graph: DagGraph, node: TaskNode): Generator<Remark> {
  const task = node.spec;
  const prefix = task.group === null ? "" : `${task.group}.`;
  for (const target of task.branch?.unknownTargets ?? []) {
    const ids = node.downstream.map(({ spec }) =>
      spec.id.startsWith(prefix) ? spec.id.slice(prefix.length) : spec.id,
    );
    const exists = graph.byId.has(prefix + target) || graph.byId.has(target);
    const choices = ids.length === 0 ? "It has no downstream to choose." : `It can choose among ${listNames(ids)}.`;
    yield {
      code: "unknown-branch-target",
      severity: "error",
      task,
      message: `may return ${JSON.stringify(target)}, which is not one of its direct downstreams. That would fail it.`,
      fix: exists ? `Add ${task.id} to the after of ${target}.` : guess(nearestName(target, ids)) + choices,
    };
  }
}

export function* templateRemarks({ spec: task }: TaskNode, spell: Spell): Generator<Remark> {
  for (const { field, name, nearest } of task.unknownNames ?? []) {
    yield {
      code: "unknown-template-name",
      severity: "error",
      task,
      message: `uses "${name}" in the template of its ${field}, and nothing defines that.`,
      fix: `${guess(nearest)}Correct the name, or define it in the DAG's ${spell("userDefinedMacros")}.`,
    };
  }
}
