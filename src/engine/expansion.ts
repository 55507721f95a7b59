import { type Cause, newInstance } from "../model/runs.ts";
import { isFinal } from "../model/states.ts";
import { looksBack, mapsOverWindow } from "../rules/earlier-runs.ts";
import { cellsOf } from "../rules/run-graph.ts";
import type { ActiveCell, ActiveTask } from "./active-run.ts";
import { announceInstance } from "./announce.ts";
import { readItems } from "./map-items.ts";
import type { Memory } from "./memory.ts";
import { addWhole, decide, keepOverruledTry, reset } from "./transitions.ts";
import { overrule } from "./tries.ts";

const isOpen = ({ record }: ActiveCell): boolean => !isFinal(record.state);

/** Gives a task an instance for each item. Those of an earlier list are kept where they are final. */
async function fit(memory: Memory, task: ActiveTask, length: number): Promise<void> {
  const { run, node, whole } = task;
  const surplus = task.indexed.slice(length).filter(isOpen);
  if (length === 0 && surplus.length > 0 && (whole === null || whole.record.state === "removed")) {
    reset(memory, whole ?? (await addWhole(memory, task)), null);
  }

  // What ended the stand-in, such as a mark or a failed upstream, holds for each index.
  const ended = whole === null || isOpen(whole) || whole.record.state === "removed" ? undefined : whole.record;
  for (let index = 0; index < length; index++) {
    const present = task.indexed[index];
    if (present !== undefined && present.record.state !== "removed") continue;
    const cell = present ?? run.add(task, newInstance(run.record.key, node.spec.id, index));
    if (whole?.record.ledger?.onceEpoch) cell.record.ledger = { onceEpoch: whole.record.ledger.onceEpoch };
    reset(memory, cell, null);
    if (ended !== undefined) decide(memory, cell, ended.state, ended.reason ?? "", ended.report?.cause);
  }
  for (const cell of surplus) overrule(memory, cell, "removed", `its list now has ${length} items`);
  if (length === 0 || whole === null) return;
  // A stand-in has a try only if the task was not mapped when that started.
  const reason = "its task is mapped now";
  if (whole.record.token !== null) return void overrule(memory, whole, "removed", reason);
  keepOverruledTry(memory, whole.record, reason);
  run.removeWhole(task);
  memory.turn.instances.delete(whole.record);
  memory.turn.changes.removedInstances.push(whole.record);
}

function endAll(memory: Memory, task: ActiveTask, state: "skipped" | "failed", reason: string, cause: Cause): void {
  for (const cell of cellsOf(task).filter(isOpen)) {
    if (cell.record.ledger?.afterStop?.state === "removed") continue;
    if (overrule(memory, cell, state, reason, cause))
      announceInstance(memory, cell, state === "failed" ? "callbacks" : "observers");
  }
}

/** Reads the list that a task maps over, and fits every task of the mapping to it. */
export async function expand(memory: Memory, asker: ActiveTask): Promise<void> {
  const { run, node } = asker;
  const { mapping } = node;
  // Another task of the same group may have asked first.
  if (mapping === null || run.lists.has(mapping)) return;
  // Its window has been put in doubt since it asked, and it will ask again.
  if (mapsOverWindow(node) && looksBack(node, run.record) && run.past.get(asker)?.is !== "free") return;
  const items = await readItems(memory, asker, mapping);
  const cause: Cause = { kind: "map_source", taskId: (mapping.source ?? node).spec.id };
  for (const member of mapping.members) {
    const task = run.taskAt(member);
    if (typeof items === "string") {
      endAll(memory, task, "failed", items, cause);
      continue;
    }
    await fit(memory, task, items.length);
    if (items.length === 0) endAll(memory, task, "skipped", "the list that it maps over is empty", cause);
    for (const other of [member, ...member.downstream, ...member.watchers]) run.unsettle(run.taskAt(other));
  }
  if (typeof items !== "string") run.lists.set(mapping, items);
  memory.stirredRuns.add(run);
}
