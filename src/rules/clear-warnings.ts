import type { Plan, WarningCode } from "../model/commands.ts";
import type { InstanceRecord } from "../model/runs.ts";
import { isFailure, isFinal } from "../model/states.ts";
import { type DagGraph, teardownsOf } from "./dag-graph.ts";
import { listNames } from "./phrases.ts";
import { RunGraph } from "./run-graph.ts";
import { fatalFailures } from "./run-outcome.ts";

type Code = Exclude<WarningCode, "paused" | "covers_window">;

const MESSAGES: Record<Code, (tasks: string) => string> = {
  cannot_recover: (tasks) =>
    `The run cannot recover: ${tasks} would stay failed or upstream_failed. Add Downstream or Upstream, or select more tasks.`,
  not_idempotent: (tasks) =>
    `${tasks} succeeded and would run again, without being declared idempotent: true. Side effects may repeat.`,
  once: (tasks) => `What ${tasks} did inside once() would not run again. Use --reset-once to repeat it.`,
  after_teardown: (tasks) =>
    `${tasks} would run after its teardown. Clear the setup and teardown too: Downstream without Only Failed does so.`,
};

/** Gathers, over the runs of a clear, what its author may not expect. */
export class ClearWarnings {
  readonly #graph: DagGraph;
  readonly #tasks = new Map<Code, Set<string>>();

  constructor(graph: DagGraph) {
    this.#graph = graph;
  }

  note(code: Code, taskId: string): void {
    this.#tasks.set(code, (this.#tasks.get(code) ?? new Set()).add(taskId));
  }

  inspect(instances: InstanceRecord[], cleared: ReadonlySet<InstanceRecord>): void {
    const kept = instances.filter((instance) => !cleared.has(instance) && isFinal(instance.state));
    if (kept.some(({ state }) => isFailure(state))) {
      const atBest = instances.map((instance): InstanceRecord => {
        return cleared.has(instance) || !isFinal(instance.state) ? { ...instance, state: "success" } : instance;
      });
      for (const { record } of fatalFailures(new RunGraph(this.#graph, atBest))) {
        this.note("cannot_recover", record.taskId);
      }
    }
    const clearedIds = new Set(Array.from(cleared, ({ taskId }) => taskId));
    const tornDown = new Set(kept.filter(({ tryNumber }) => tryNumber > 0).map(({ taskId }) => taskId));
    for (const { taskId, state } of cleared) {
      const node = this.#graph.byId.get(taskId);
      if (node === undefined) continue;
      if (state === "success" && node.spec.idempotent !== true && node.spec.kind !== "empty") {
        this.note("not_idempotent", taskId);
      }
      const teardowns = node.setups.flatMap(teardownsOf).map(({ spec }) => spec.id);
      if (teardowns.some((id) => tornDown.has(id) && !clearedIds.has(id))) this.note("after_teardown", taskId);
    }
  }

  list(): Plan["warnings"] {
    return Array.from(this.#tasks, ([code, tasks]) => ({ code, message: MESSAGES[code](listNames([...tasks])) }));
  }
}
