import { instanceName } from "../../model/runs.ts";
import { isFinal } from "../../model/states.ts";
import { listNames } from "../../rules/phrases.ts";
import { type Verdict, verdictOf } from "../../rules/verdict.ts";
import { type Account, because } from "./account.ts";
import { explainEnded, seenBy } from "./ended.ts";
import { explainFront } from "./front.ts";
import type { Inquiry } from "./inquiry.ts";
import { holdOn } from "./run-holds.ts";
import { headline, type SampleCell } from "./run-sample.ts";

type Wait = Extract<Verdict, { is: "wait" }>;

/** How many causes of one fact are followed. */
export const MOST_CAUSES = 3;

/** What an unfinished instance waits for in its own run. Those that wait for nothing there are the run's front. */
export function waitOf(cell: SampleCell): Wait | undefined {
  const { state } = cell.record;
  const verdict = state === "none" || state === "scheduled" ? verdictOf(cell) : undefined;
  return verdict?.is === "wait" ? verdict : undefined;
}

/** The engine stores a reason with an instance that is ready, but for which a person may have to make way. */
const looksHeld = ({ record }: SampleCell): boolean =>
  record.reason !== null && record.token === null && record.dueAt === null;

/** The few to tell of: those that look held first, and one for each state of a task. */
export function mostTelling(front: SampleCell[]): SampleCell[] {
  const byKind = new Map(front.toReversed().map((cell) => [`${cell.record.state} ${cell.record.taskId}`, cell]));
  const rank = (cell: SampleCell): number =>
    looksHeld(cell) ? 0 : cell.record.dueAt !== null ? 1 : cell.record.token !== null ? 2 : 3;
  return [...byKind.values()]
    .sort((a, b) => rank(a) - rank(b) || a.task.node.index - b.task.node.index)
    .slice(0, MOST_CAUSES);
}

function awaited(cell: SampleCell, { among }: Wait): SampleCell[] {
  return among.flatMap((node) => seenBy(cell, node).filter(({ record }) => !isFinal(record.state)));
}

function describeWait(cell: SampleCell, wait: Wait): string {
  const { node } = cell.task;
  const names = listNames([
    ...new Set(
      awaited(cell, wait).map(({ record, task }) =>
        node.mapping === task.node.mapping ? instanceName(record) : record.taskId,
      ),
    ),
  ]);
  const words: Record<Wait["on"], string> = {
    rule: `it needs ${node.spec.triggerRule}, and waits for ${names}`,
    choice: `it waits for ${names} to choose`,
    setup: `it waits for its setup ${names}`,
    work: `it is a teardown, and waits for ${names}`,
    map_source: `it waits for ${names} to make its list`,
  };
  return `${headline(cell)}: ${words[wait.on]}`;
}

/** Follows the waits up to the run's front, by the shortest ways. */
async function explainWaiting(inquiry: Inquiry, start: SampleCell): Promise<Account> {
  const waiterOf = new Map<SampleCell, SampleCell | null>([[start, null]]);
  const front: SampleCell[] = [];
  for (const cell of waiterOf.keys()) {
    const wait = waitOf(cell);
    if (wait === undefined) front.push(cell);
    else for (const next of awaited(cell, wait)) if (!waiterOf.has(next)) waiterOf.set(next, cell);
  }
  const told = new Set(mostTelling(front));
  const causes = new Map<SampleCell | null, Account[]>();
  // A waiter was found before what it waits for, so backwards its causes are known when its turn comes.
  for (const [cell, waiter] of [...waiterOf].reverse()) {
    const own = causes.get(cell);
    const account = told.has(cell)
      ? await explainFront(inquiry, cell)
      : own && because(describeWait(cell, waitOf(cell) as Wait), own);
    if (account !== undefined) causes.set(waiter, [account, ...(causes.get(waiter) ?? [])]);
  }
  const [account] = causes.get(null) as [Account];
  return {
    ...account,
    stuck: account.stuck && front.every((cell) => told.has(cell) || looksHeld(cell) || cell.record.state === "none"),
  };
}

/** Why an instance is in its state, whichever that is. */
export async function explainCell(inquiry: Inquiry, cell: SampleCell): Promise<Account> {
  if (isFinal(cell.record.state)) return explainEnded(inquiry, cell);
  const { record } = cell.task.run;
  const hold = record.state === "queued" ? await holdOn(inquiry, record) : undefined;
  return hold ? because(`${headline(cell)}: its run is queued`, [hold]) : explainWaiting(inquiry, cell);
}
