import { type Cause, instanceName } from "../model/runs.ts";
import { isFinal } from "../model/states.ts";
import { choiceSkips, describeChoice } from "./choices.ts";
import { inStep, isTeardown, type TaskNode, teardownsOf } from "./dag-graph.ts";
import { statePhrase } from "./phrases.ts";
import { type Cell, cellsOf } from "./run-graph.ts";
import {
  type Counts,
  countedAs,
  type Judgement,
  judge,
  judgeSetups,
  noCounts,
  statesToBlame,
} from "./trigger-rules.ts";

type Ending = "skipped" | "upstream_failed";

/**
 * What a run's own graph says about an instance. `expand` is for a stand-in that cannot be judged as a whole.
 * `among` holds the tasks of which one is unfinished.
 */
export type Verdict =
  | { is: "run" | "expand" }
  | { is: "wait"; on: "rule" | "choice" | "setup" | "work" | "map_source"; among: TaskNode[] }
  | { is: Ending; reason: string; cause: Cause };

const RUN: Verdict = { is: "run" };

/** The instances of another task that bear on this one. */
export function cellsSeen(cell: Cell, node: TaskNode): Cell[] {
  const { run } = cell.task;
  const paired = inStep(cell.task.node, node) ? run.cellAt(node, cell.record.mapIndex) : null;
  return paired === null ? cellsOf(run.taskAt(node)) : [paired];
}

function addSeen(counts: Counts, cell: Cell, node: TaskNode): Counts {
  const { run } = cell.task;
  const paired = inStep(cell.task.node, node) ? run.cellAt(node, cell.record.mapIndex) : null;
  if (paired === null) {
    const { own } = run.taskAt(node);
    for (const key of Object.keys(own) as (keyof Counts)[]) counts[key] += own[key];
  } else {
    const key = countedAs(paired.record.state);
    if (key !== null) counts[key]++;
  }
  return counts;
}

function countSeen(cell: Cell, nodes: TaskNode[]): Counts {
  return nodes.reduce((counts, node) => addSeen(counts, cell, node), noCounts());
}

/** Names the first task in the most telling state. A mapped task is named as a whole, which costs no search. */
function blame(cell: Cell, nodes: TaskNode[], states: (keyof Counts)[]): { taskId: string; fact: string } {
  for (const state of states) {
    const node = nodes.find((candidate) => addSeen(noCounts(), cell, candidate)[state] > 0);
    if (node === undefined || state === "unfinished") continue;
    const { id } = node.spec;
    const paired = inStep(cell.task.node, node);
    const some = !paired && cell.task.run.taskAt(node).whole === null ? "an instance of " : "";
    const name = instanceName({ taskId: id, mapIndex: paired ? cell.record.mapIndex : -1 });
    return { taskId: id, fact: `${some}${name} ${statePhrase(state)}` };
  }
  throw new Error(`broken invariant: nothing to blame for ${cell.record.taskId}`);
}

function byChoosers(cell: Cell): Verdict {
  const { node, run } = cell.task;
  let verdict = RUN;
  for (const chooser of node.choosers) {
    const record = run.cellAt(chooser, inStep(node, chooser) ? cell.record.mapIndex : -1)?.record;
    if (record === undefined) continue;
    const choice = record.state === "success" ? record.report?.choice : undefined;
    if (choice !== undefined && choiceSkips(chooser, choice, node)) {
      const kind = chooser.spec.kind === "branch" ? "branch" : "short_circuit";
      const reason = describeChoice(instanceName(record), choice);
      return { is: "skipped", reason, cause: { kind, taskId: record.taskId } };
    }
    if (!isFinal(record.state) && node.spec.triggerRule !== "always") {
      verdict = { is: "wait", on: "choice", among: node.choosers };
    }
  }
  return verdict;
}

/** A direct setup is left to the task's own rule, unless that would let work run between a failed setup and its teardown. */
export function requiredSetups(node: TaskNode): TaskNode[] {
  if (node.spec.triggerRule === "always") return [];
  return node.setups.filter(
    (setup) =>
      !node.upstream.includes(setup) || (node.spec.triggerRule !== "all_success" && teardownsOf(setup).length > 0),
  );
}

function bySetups(cell: Cell): Verdict {
  const among = requiredSetups(cell.task.node);
  return aboutSetups(cell, among, judge("all_success", countSeen(cell, among)));
}

function aboutSetups(cell: Cell, among: TaskNode[], judgement: Judgement): Verdict {
  if (judgement === "run") return RUN;
  if (judgement === "wait") return { is: "wait", on: "setup", among };
  const { taskId, fact } = blame(cell, among, statesToBlame("all_success", judgement));
  return { is: judgement, reason: `its setup ${fact}`, cause: { kind: "setup", taskId } };
}

function byRule(cell: Cell): Verdict {
  const { node } = cell.task;
  const rule = node.spec.triggerRule;
  let counts = cell.task.upstream;
  if (node.mapping !== null) {
    counts = { ...counts };
    for (const upstream of node.upstream) if (inStep(node, upstream)) addSeen(counts, cell, upstream);
  }
  const judgement = judge(rule, counts);
  if (judgement === "run") return RUN;
  if (judgement === "wait") return { is: "wait", on: "rule", among: node.upstream };
  const { taskId, fact } = blame(cell, node.upstream, statesToBlame(rule, judgement));
  return { is: judgement, reason: `it needs ${rule}, and ${fact}`, cause: { kind: "rule", taskId } };
}

function asTeardown(cell: Cell): Verdict {
  const { node } = cell.task;
  if (countSeen(cell, node.work).unfinished > 0) return { is: "wait", on: "work", among: node.work };
  const setups = node.upstream.filter(({ spec }) => spec.kind === "setup");
  return aboutSetups(cell, setups, judgeSetups(countSeen(cell, setups)));
}

function byList(cell: Cell, source: TaskNode): Verdict {
  const { own } = cell.task.run.taskAt(source);
  if (own.unfinished > 0) return { is: "wait", on: "map_source", among: [source] };
  if (own.success > 0) return RUN;
  const { taskId, fact } = blame(cell, [source], ["failed", "upstream_failed", "skipped"]);
  return {
    is: own.failed + own.upstream_failed > 0 ? "upstream_failed" : "skipped",
    reason: `it has no list to map over: ${fact}`,
    cause: { kind: "map_source", taskId },
  };
}

/** Whether an unfinished instance may run, must wait, or ends without a try, and why. */
export function verdictOf(cell: Cell): Verdict {
  const { node, run } = cell.task;
  const { state, startDate, mapIndex } = cell.record;
  const source = node.mapping?.source ?? null;
  if (mapIndex < 0 && node.mapping?.members.some((member) => run.taskAt(member).whole === null)) {
    const verdict = source === null ? RUN : byList(cell, source);
    return verdict.is === "run" ? { is: "expand" } : verdict;
  }
  // A choice never rewrites a task that has started, nor an `always` task that was let go before it was made.
  const pastChoosing = startDate !== null || (state === "scheduled" && node.spec.triggerRule === "always");
  let verdict = node.choosers.length === 0 || pastChoosing ? RUN : byChoosers(cell);
  if (verdict.is === "run" && node.setups.length > 0) verdict = bySetups(cell);
  if (verdict.is === "run") verdict = byRule(cell);
  if (verdict.is === "run" && isTeardown(node)) verdict = asTeardown(cell);
  if (verdict.is === "run" && source !== null) verdict = byList(cell, source);
  return verdict;
}
