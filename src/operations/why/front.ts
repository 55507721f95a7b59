import { instanceName, type RunRecord } from "../../model/runs.ts";
import type { TaskNode } from "../../rules/dag-graph.ts";
import { describeBlocker, type EarlierBlocker, earlierBlocker, looksBack } from "../../rules/earlier-runs.ts";
import { verdictOf } from "../../rules/verdict.ts";
import { type Account, because, moment, passing } from "./account.ts";
import type { Inquiry } from "./inquiry.ts";
import { explainLive } from "./live.ts";
import { clearCommand, logFix } from "./resume.ts";
import { holdOn, noScheduler } from "./run-holds.ts";
import { headline, type SampleCell } from "./run-sample.ts";
import { explainShortage, fullScheduler } from "./slots.ts";

/** The last in a line of runs in which the task itself waits for the run before, and how many runs lie before it. */
function headOfLine(inquiry: Inquiry, node: TaskNode, blocker: EarlierBlocker): Promise<[EarlierBlocker, number]> {
  const { run, instance, option } = blocker;
  return inquiry.once(`line ${run.key} ${node.spec.id} ${instance.taskId}`, async () => {
    const waitsToo =
      instance.taskId === node.spec.id && instance.state === "none" && instance.reason?.startsWith(option);
    const next = waitsToo ? await earlierBlocker(inquiry.store, node, run) : undefined;
    if (next === undefined) return [blocker, 0];
    const [head, between] = await headOfLine(inquiry, node, next);
    return [head, between + 1];
  });
}

async function explainEarlier(inquiry: Inquiry, cell: SampleCell, run: RunRecord): Promise<Account | undefined> {
  const { node } = cell.task;
  const blocker = looksBack(node, run) ? await earlierBlocker(inquiry.store, node, run) : undefined;
  if (blocker === undefined) return undefined;
  const [head, between] = await headOfLine(inquiry, node, blocker);
  const { taskId, mapIndex } = head.instance;
  const cells = (await inquiry.sample(head.run, mapIndex)).cellsOfTask(taskId);
  const awaited = cells.find(({ record }) => record.mapIndex === mapIndex);
  const text = `${instanceName(cell.record)} is held by ${describeBlocker(blocker)}`;
  // The earlier run has moved on between two reads.
  if (awaited === undefined) return passing("in_line", text);
  const origin = await inquiry.explainCell(awaited);
  if (between === 0) return because(text, [origin]);
  const line = between === 1 ? "there it is held too, by" : `it is held like that in ${between} runs, the oldest by`;
  return because(text, [because(`${line} ${describeBlocker(head)}`, [origin])]);
}

function explainDue(inquiry: Inquiry, cell: SampleCell, dueAt: number): Account {
  const { state, reason } = cell.record;
  const isRetry = state === "up_for_retry";
  const text = `${headline(cell)}: ${reason}. It is due at ${moment(dueAt, inquiry.now)}`;
  const now = { advice: "To try it now:", command: clearCommand(cell) };
  return passing(isRetry ? "retry" : "reschedule", text, logFix(cell), now);
}

/** Why an unfinished instance that waits for nothing in its own run has not ended. It asks in the engine's order. */
export function explainFront(inquiry: Inquiry, cell: SampleCell): Promise<Account> {
  const { token, dueAt } = cell.record;
  const run = cell.task.run.record;
  const find = async (): Promise<Account> => {
    if (token !== null) return explainLive(inquiry, cell);
    const hold = await holdOn(inquiry, run);
    const scope = await inquiry.scope();
    if (dueAt !== null) {
      const due = explainDue(inquiry, cell, dueAt);
      const stop = hold ?? (scope === "commands" ? await noScheduler(inquiry, run) : undefined);
      return stop === undefined ? due : because(due.text, [stop]);
    }
    const verdict = verdictOf(cell);
    const text =
      "reason" in verdict ? `${instanceName(cell.record)} will be ${verdict.is}: ${verdict.reason}` : headline(cell);
    if (hold !== undefined) return because(text, [hold]);
    if (!("reason" in verdict)) {
      const obstacle = (await explainEarlier(inquiry, cell, run)) ?? (await explainShortage(inquiry, cell));
      if (obstacle !== undefined) return obstacle;
    }
    const stop = (await fullScheduler(inquiry)) ?? (await noScheduler(inquiry, run));
    if (stop !== undefined) return because(text, [stop]);
    return passing(
      "in_line",
      `${text}: nothing is in its way but its turn, which goes by ${cell.task.run.spell("priorityWeight")} and age`,
    );
  };
  return inquiry.once(cell, find);
}
