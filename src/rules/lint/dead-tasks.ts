import type { TriggerRule } from "../../model/states.ts";
import { type DagGraph, relatives, type TaskNode } from "../dag-graph.ts";
import { listNames } from "../phrases.ts";
import { judge, noCounts } from "../trigger-rules.ts";
import { PossibleRuns } from "./possible-runs.ts";
import type { Remark, Spell } from "./remark.ts";

const isHandler = (rule: TriggerRule): boolean => judge(rule, { ...noCounts(), success: 1 }) !== "run";

const withAncestors = (graph: DagGraph, some: TaskNode[]): TaskNode[] => {
  const wanted = new Set([...some, ...relatives(some, "upstream")]);
  return graph.nodes.filter((node) => wanted.has(node));
};

const upstreamNames = (node: TaskNode): string => listNames(node.upstream.map(({ spec }) => spec.id));

function skippedJoin(node: TaskNode, branch: TaskNode, spell: Spell): Remark {
  const sure = branch.spec.branch?.rest !== "unknown";
  const when = sure ? "is always skipped" : `is skipped unless ${branch.spec.id} chooses several tasks`;
  return {
    code: "skipped-join",
    severity: sure ? "error" : "warning",
    task: node.spec,
    message: `${when}: it needs ${node.spec.triggerRule} of ${upstreamNames(node)}, and the branch ${branch.spec.id} skips some of them.`,
    fix: `To run it after whichever path is taken, give it ${spell("triggerRule")}: "none_failed_min_one_success".`,
  };
}

function neverRuns(node: TaskNode, spell: Spell): Remark {
  return {
    code: "never-runs",
    severity: "error",
    task: node.spec,
    message: `can never run: it needs ${node.spec.triggerRule} of ${upstreamNames(node)}, and no run can end that way.`,
    fix: `Give it another ${spell("triggerRule")}, such as "one_success" or "all_done", or other upstreams.`,
  };
}

/**
 * Tasks that no run reaches, but for those that only follow such a task. A task must be able to run when nothing
 * fails, unless it is a handler, such as one under `one_failed`, or lies below one.
 */
export function deadTasks(graph: DagGraph, spell: Spell): Remark[] {
  const handlers = graph.nodes.filter(({ spec, upstream }) => upstream.length > 0 && isHandler(spec.triggerRule));
  const forFailures = new Set([...handlers, ...relatives(handlers, "downstream")]);
  const hasBranch = graph.nodes.some(({ spec }) => spec.kind === "branch");
  const smooth = new PossibleRuns(hasBranch ? graph.nodes : [], { outcomes: false, lists: false });
  const rough = new PossibleRuns(withAncestors(graph, [...forFailures]), { outcomes: true, lists: false });
  const runsFor = (node: TaskNode): PossibleRuns => (forFailures.has(node) ? rough : smooth);
  const isDead = (node: TaskNode): boolean => runsFor(node).neverRuns(node);
  const first = graph.nodes.filter((node) => isDead(node) && !node.upstream.some(isDead));

  const inDoubt = first.filter((node) => forFailures.has(node));
  const unbound = new PossibleRuns(withAncestors(graph, inDoubt), { outcomes: true, lists: true });
  return first.map((node) => {
    const branch = forFailures.has(node) && unbound.neverRuns(node) ? undefined : runsFor(node).branchAbove(node);
    return branch === undefined ? neverRuns(node, spell) : skippedJoin(node, branch, spell);
  });
}
