import type { Transition } from "../../model/engine.ts";
import type { InstanceRecord, RunRecord } from "../../model/runs.ts";
import type { RunState, TaskState } from "../../model/states.ts";
import { Histogram, histogramsText, numbersText } from "./prometheus-text.ts";

/** Past this many DAGs the rest share one label, which no DAG id can equal. */
const MOST_DAG_LABELS = 500;
const OTHER_DAGS = "(other)";

const COUNTERS = {
  ti_start: "Tries that started.",
  ti_successes: "Task instances that succeeded.",
  ti_failures: "Tries that failed, whether or not a retry follows. Skips, reschedules and marks are not counted.",
  ti_skips: "Task instances that were skipped.",
  ti_reschedules: "Tries that gave up their slot to go on later.",
};

const HISTOGRAMS = {
  task_duration: "Seconds from a try's start to its end.",
  task_queued_duration: "Seconds that a try was queued before it started.",
  dagrun_duration_success: "Seconds that a successful run took.",
  dagrun_duration_failed: "Seconds that a failed run took.",
  dagrun_schedule_delay: "Seconds from when a scheduled run was due to its start.",
};

type Counter = keyof typeof COUNTERS;
type Timing = keyof typeof HISTOGRAMS;

interface DagMetrics {
  counters: Record<Counter, number>;
  timings: Partial<Record<Timing, Histogram>>;
}

const COUNTER_OF: Partial<Record<TaskState, Counter>> = {
  running: "ti_start",
  success: "ti_successes",
  failed: "ti_failures",
  up_for_retry: "ti_failures",
  skipped: "ti_skips",
  up_for_reschedule: "ti_reschedules",
};

function time(metrics: DagMetrics, timing: Timing, from: number | null, to: number | null): void {
  if (from === null || to === null) return;
  metrics.timings[timing] ??= new Histogram();
  metrics.timings[timing].observe(to - from);
}

function countInstance(metrics: DagMetrics, instance: InstanceRecord, state: TaskState): void {
  const counter = COUNTER_OF[state];
  if (counter === undefined || instance.report?.cause?.kind === "mark") return;
  metrics.counters[counter]++;
  if (state === "running") time(metrics, "task_queued_duration", instance.queuedAt, instance.startDate);
  else if (state !== "up_for_reschedule") time(metrics, "task_duration", instance.startDate, instance.endDate);
}

function countRun(metrics: DagMetrics, run: RunRecord, state: RunState): void {
  if (state === "success" || state === "failed") time(metrics, `dagrun_duration_${state}`, run.startDate, run.endDate);
  // A cleared run starts long after it was due, through no fault of the scheduler.
  else if (state === "running" && run.type === "scheduled" && run.clearNumber === 0) {
    time(metrics, "dagrun_schedule_delay", run.runAfter, run.startDate);
  }
}

/** What this process's engine has done since it started. A transition costs one map look-up and a few additions. */
export class EngineMetrics {
  readonly #dags = new Map<string, DagMetrics>();

  record(transitions: readonly Transition[]): void {
    for (const transition of transitions) {
      const metrics = this.#of(transition.run.dagId);
      if (transition.instance === null) countRun(metrics, transition.run, transition.state);
      else countInstance(metrics, transition.instance, transition.state);
    }
  }

  text(): string {
    const dags = [...this.#dags];
    const counters = Object.entries(COUNTERS).map(([name, help]) =>
      numbersText(
        "counter",
        { name: `airflow_${name}`, help, label: "dag_id" },
        dags.map(([dagId, { counters }]) => [dagId, counters[name as Counter]]),
      ),
    );
    const timings = Object.entries(HISTOGRAMS).map(([name, help]) =>
      histogramsText(
        { name: `airflow_${name}`, help, label: "dag_id" },
        dags.flatMap(([dagId, { timings }]) => {
          const histogram = timings[name as Timing];
          return histogram ? [[dagId, histogram] as const] : [];
        }),
      ),
    );
    return [...counters, ...timings].join("");
  }

  #of(dagId: string): DagMetrics {
    let metrics = this.#dags.get(dagId);
    if (metrics) return metrics;
    if (this.#dags.size >= MOST_DAG_LABELS && dagId !== OTHER_DAGS) return this.#of(OTHER_DAGS);
    metrics = {
      counters: { ti_start: 0, ti_successes: 0, ti_failures: 0, ti_skips: 0, ti_reschedules: 0 },
      timings: {},
    };
    this.#dags.set(dagId, metrics);
    return metrics;
  }
}
