import { looksBack } from "../rules/earlier-runs.ts";
import { describeShortage } from "../rules/slots.ts";
import { verdictOf } from "../rules/verdict.ts";
import type { ActiveCell } from "./active-run.ts";
import { announceInstance } from "./announce.ts";
import { haltInstance, isSpared } from "./halt.ts";
import type { Memory } from "./memory.ts";
import { askPast } from "./past.ts";
import { decide, move, setReason } from "./transitions.ts";
import { passEmpty } from "./tries.ts";

function schedule(memory: Memory, cell: ActiveCell): void {
  const { record, task } = cell;
  if (record.state === "none") move(memory, cell, "scheduled", null);
  if (!memory.drives(task.run)) return;
  if (task.node.spec.kind === "empty") return void passEmpty(memory, cell);
  const shortage = memory.gates.join(cell);
  if (shortage !== undefined) setReason(memory, cell, describeShortage(shortage));
  else if (record.report?.cause?.kind !== "lost") setReason(memory, cell, null);
}

/** Whether earlier runs let an instance go on. */
function passesPast(memory: Memory, cell: ActiveCell): boolean {
  const answer = askPast(memory, cell.task);
  if (answer === undefined) memory.gates.leave(cell);
  else if (answer.is === "blocked" && cell.record.state === "scheduled") move(memory, cell, "none", answer.reason);
  else if (answer.is === "blocked") setReason(memory, cell, answer.reason);
  return answer?.is === "free";
}

/**
 * Takes an instance that has no try as far as it can go: through its run's graph, earlier runs and its list,
 * to the line for slots. Doing so again changes nothing.
 */
export function advance(memory: Memory, cell: ActiveCell): void {
  const { record, task } = cell;
  const { run, node } = task;
  if (record.state !== "none" && record.state !== "scheduled") return;
  // A stand-in that has just been expanded.
  if (record.mapIndex < 0 && task.whole !== cell) return;
  const { halt } = run.record;
  if (halt !== null && !isSpared(task, halt)) return void haltInstance(memory, cell, halt);

  const verdict = verdictOf(cell);
  if (verdict.is === "skipped" || verdict.is === "upstream_failed") {
    decide(memory, cell, verdict.is, verdict.reason, verdict.cause);
    announceInstance(memory, cell, "observers");
  } else if (verdict.is === "wait") {
    if (record.state === "scheduled") move(memory, cell, "none", null);
    else setReason(memory, cell, null);
  } else if (!looksBack(node, run.record) || passesPast(memory, cell)) {
    const needsList = node.mapping !== null && (record.mapIndex < 0 || !run.lists.has(node.mapping));
    if (needsList) memory.listsToRead.add(task);
    else schedule(memory, cell);
  }
}
