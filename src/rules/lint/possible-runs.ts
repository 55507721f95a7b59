import { TRIGGER_RULES, type TriggerRule } from "../../model/states.ts";
import { type DagGraph, inStep, isTeardown, type TaskNode } from "../dag-graph.ts";
import { type Counts, type Judgement, judge, judgeSetups } from "../trigger-rules.ts";
import { requiredSetups } from "../verdict.ts";
import { branchSpares, either, type Spares } from "./branch-paths.ts";
import { constant, type Diagram, Diagrams, mayBe, type Operation, questionsIn, TooIntricate } from "./diagrams.ts";

// A bit for each final state, so that a set of states is a value too. As a verdict, SUCCESS means "runs".
const [SUCCESS, FAILED, UPSTREAM_FAILED, SKIPPED] = [1, 2, 4, 8];

/** The question is NP-hard. A task that takes more steps than are left counts as able to end in any way. */
const FIRST_STEPS = 200_000;
const STEPS_PER_EDGE = 20;
const NODES_FOR_BLAME = 200;

function judging(by: (counts: Counts) => Judgement): Operation {
  return (seen) => {
    const [success, failed, skipped] = [seen & SUCCESS, seen & FAILED, seen & SKIPPED];
    const judgement = by({ success, failed, skipped, upstream_failed: seen & UPSTREAM_FAILED, unfinished: 0 });
    return judgement === "run" ? SUCCESS : judgement === "skipped" ? SKIPPED : UPSTREAM_FAILED;
  };
}

const BY_RULE = Object.fromEntries(
  TRIGGER_RULES.map((rule) => [rule, judging((counts) => judge(rule, counts))]),
) as Record<TriggerRule, Operation>;
const bySetupsOfTeardown = judging(judgeSetups);
const byList: Operation = (seen) => (seen & SUCCESS ? SUCCESS : UPSTREAM_FAILED);
const byChoice: Operation = (state, spared) => (state === SUCCESS && !spared ? SKIPPED : SUCCESS);
const ifItRuns: Operation = (verdict, next) => (verdict === SUCCESS ? next : verdict);

export interface Freedom {
  /** A task that runs may fail or skip itself, and a short-circuit may stop. Otherwise they succeed and go on. */
  outcomes: boolean;
  /** A branch may choose any list, whatever its body shows. */
  lists: boolean;
}

/** Every way that a run can end, by the rules that the engine uses. `nodes` must include all that lies above them. */
export class PossibleRuns {
  readonly #diagrams = new Diagrams();
  readonly #freedom: Freedom;
  readonly #states = new Map<TaskNode, Diagram>();
  readonly #spares = new Map<TaskNode, Spares>();
  readonly #askedBy = new Map<number, TaskNode>();
  readonly #neverRun = new Set<TaskNode>();

  constructor(nodes: DagGraph["nodes"], freedom: Freedom) {
    this.#freedom = freedom;
    this.#diagrams.allowance = FIRST_STEPS;
    for (const node of nodes) {
      this.#diagrams.allowance += STEPS_PER_EDGE * (1 + node.upstream.length);
      try {
        const verdict = this.#verdictOf(node);
        if (!mayBe(verdict, SUCCESS)) this.#neverRun.add(node);
        const free = freedom.outcomes && node.spec.kind !== "empty";
        const outcome = this.#diagrams.anyOf(free ? [SUCCESS, FAILED, SKIPPED] : [SUCCESS]);
        this.#states.set(node, this.#then(verdict, outcome));
      } catch (error) {
        if (!(error instanceof TooIntricate)) throw error;
        this.#states.set(node, this.#diagrams.anyOf([SUCCESS, FAILED, UPSTREAM_FAILED, SKIPPED]));
      }
      this.#addChoice(node);
    }
  }

  neverRuns(node: TaskNode): boolean {
    return this.#neverRun.has(node);
  }

  /** The last branch that more than one of a task's upstreams depend on, or else that any does. */
  branchAbove(node: TaskNode): TaskNode | undefined {
    const counts = new Map<TaskNode, number>();
    for (const upstream of node.upstream) {
      const questions = questionsIn(this.#stateOf(upstream), NODES_FOR_BLAME);
      for (const branch of new Set([...questions].flatMap((question) => this.#askedBy.get(question) ?? []))) {
        counts.set(branch, (counts.get(branch) ?? 0) + 1);
      }
    }
    const lastFirst = [...counts.keys()].sort((a, b) => b.index - a.index);
    return lastFirst.find((branch) => counts.get(branch) !== 1) ?? lastFirst[0];
  }

  #addChoice(node: TaskNode): void {
    const diagrams = this.#diagrams;
    if (node.spec.kind === "branch") {
      const first = diagrams.questionCount;
      this.#spares.set(node, branchSpares(node, diagrams, this.#freedom.lists));
      for (let question = first; question < diagrams.questionCount; question++) this.#askedBy.set(question, node);
    } else if (node.spec.kind === "short_circuit" && this.#freedom.outcomes) {
      const goesOn = diagrams.anyOf([0, 1]);
      this.#spares.set(node, () => goesOn);
    }
  }

  #then(verdict: Diagram, next: Diagram): Diagram {
    if (verdict === constant(SUCCESS)) return next;
    return next === constant(SUCCESS) ? verdict : this.#diagrams.combine(ifItRuns, verdict, next);
  }

  #stateOf(node: TaskNode): Diagram {
    return this.#states.get(node) as Diagram;
  }

  /** The set of states that `node` sees among `others`. One index is followed: those of the rest may be any. */
  #judge(operation: Operation, node: TaskNode, others: TaskNode[]): Diagram {
    if (others.length === 0) return constant(SUCCESS);
    const diagrams = this.#diagrams;
    const states = others.map((other) => this.#stateOf(other)).sort((a, b) => a.question - b.question);
    if (others.some((other) => other.mapping !== null && !inStep(node, other))) {
      for (const state of this.#freedom.outcomes ? [SUCCESS, FAILED, SKIPPED] : [SUCCESS]) {
        states.push(diagrams.anyOf([0, state]));
      }
    }
    const seen = states.reduce((all, state) => diagrams.combine(either, all, state));
    return diagrams.combine(operation, seen, constant(0));
  }

  /** In the order of `verdictOf`. */
  #verdictOf(node: TaskNode): Diagram {
    const diagrams = this.#diagrams;
    const verdicts: Diagram[] = [];
    for (const chooser of node.choosers) {
      const spares = this.#spares.get(chooser);
      // An `always` task has started before the choice is made.
      if (spares === undefined || node.spec.triggerRule === "always") continue;
      verdicts.push(diagrams.combine(byChoice, this.#stateOf(chooser), spares(node)));
    }
    verdicts.push(this.#judge(BY_RULE.all_success, node, requiredSetups(node)));
    verdicts.push(this.#judge(BY_RULE[node.spec.triggerRule], node, node.upstream));
    if (isTeardown(node)) {
      const setups = node.upstream.filter(({ spec }) => spec.kind === "setup");
      verdicts.push(this.#judge(bySetupsOfTeardown, node, setups));
    }
    if (node.mapping?.source) verdicts.push(this.#judge(byList, node, [node.mapping.source]));
    return verdicts.reduce((verdict, next) => this.#then(verdict, next));
  }
}
