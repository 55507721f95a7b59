import { type InstanceRecord, instanceName, type TryRecord } from "../../model/runs.ts";
import type { TaskSpec } from "../../model/spec.ts";
import { FINAL_STATES, isFinal, isLive, type TaskState, WORST_FIRST } from "../../model/states.ts";
import type { Context } from "../../operations/context.ts";
import { versionOf } from "../../operations/dags.ts";
import { isInteractive, note, type Span, showLive } from "../terminal.ts";
import { elapsed, firstLine, stateCounts, stateStyle } from "../wording.ts";
import { progressBar } from "./progress-bar.ts";
import type { Progress } from "./see-through.ts";

const MOST_LIVE_LINES = 12;
const WIDEST_NAME = 40;
const STATE_WIDTH = "upstream_failed".length;

type Counts = Partial<Record<TaskState, number>>;

const sum = (counts: Counts, states = Object.keys(counts) as readonly TaskState[]): number =>
  states.reduce((total, state) => total + (counts[state] ?? 0), 0);

function tryFacts({ state, tryNumber, startDate, endDate, reason, report }: TryRecord, dueAt: number | null): string {
  const until = isLive(state) ? Date.now() : endDate;
  const facts = [
    startDate !== null && until !== null && elapsed(until - startDate),
    tryNumber > 1 && `try ${tryNumber}`,
    firstLine(report?.warning ?? reason ?? ""),
    dueAt !== null && dueAt > Date.now() + 1000 && `(goes on in ${elapsed(dueAt - Date.now())})`,
  ];
  return facts.filter(Boolean).join("  ");
}

/** One run, task by task. A mapped task is one line, whatever its size. */
export async function taskProgress(context: Context, runKey: number): Promise<Progress> {
  const { store } = context;
  const [run] = await store.runs.list({ keys: [runKey] });
  const tasks = run === undefined ? [] : (await versionOf(context, run.version)).spec.tasks;
  const width = tasks.reduce((most, { id }) => Math.min(WIDEST_NAME, Math.max(most, id.length)), 0);
  const line = (name: string, state: TaskState, facts: string): Span[] => [
    `  ${name.padEnd(width)}  `,
    [stateStyle(state), facts === "" ? state : state.padEnd(STATE_WIDTH)],
    ["dim", facts && `  ${facts}`],
  ];
  const plain = !isInteractive(process.stderr);
  const startedAt = Date.now();
  const said = new Set<string>();
  const sayOnce = (name: string, state: TaskState, tryNumber: number, facts: string): void => {
    const key = `${name} ${state} ${tryNumber}`;
    if (!said.has(key)) note(...line(name, state, facts));
    said.add(key);
  };

  async function showInstance(instance: InstanceRecord, live: Span[][]): Promise<void> {
    const { state, tryNumber, dueAt } = instance;
    const name = instanceName(instance);
    // A retry may have come and gone between two looks.
    for (const earlier of tryNumber > 1 ? await store.instances.earlierTries(instance) : []) {
      if ((earlier.endDate ?? 0) < startedAt || earlier.tryNumber === tryNumber) continue;
      sayOnce(name, "up_for_retry", earlier.tryNumber, tryFacts(earlier, null));
    }
    if (state === "none") return;
    const facts = tryFacts(instance, dueAt);
    const waits = state === "up_for_retry" || (plain && state === "up_for_reschedule");
    if (isFinal(state) || waits || (plain && state === "running")) sayOnce(name, state, tryNumber, facts);
    if (!isFinal(state)) live.push(line(name, state, facts));
  }

  function showMapped({ id }: TaskSpec, counts: Counts, live: Span[][]): void {
    const ended = sum(counts, FINAL_STATES) === sum(counts);
    const state = WORST_FIRST.find((one) => ended && counts[one]) ?? "running";
    if (ended) sayOnce(id, state, 0, stateCounts(counts));
    else if (counts.none === sum(counts)) return;
    else if (plain) sayOnce(id, state, 0, `${sum(counts)} instances`);
    else live.push(line(id, state, stateCounts(counts)));
  }

  let open = tasks;
  return async () => {
    const byTask = new Map<string, Counts>();
    for (const { taskId, state, count } of await store.instances.counts(runKey)) {
      byTask.set(taskId, { ...byTask.get(taskId), [state]: count });
    }
    const countsOf = ({ id }: TaskSpec): Counts => byTask.get(id) ?? {};
    const taskIds = open.filter((task) => sum(countsOf(task)) === 1 && !countsOf(task).none).map(({ id }) => id);
    const single = new Map(
      (await store.instances.list({ runKeys: [runKey], taskIds })).map((one) => [one.taskId, one]),
    );
    const live: Span[][] = [];
    for (const task of open) {
      const instance = single.get(task.id);
      if (instance !== undefined) await showInstance(instance, live);
      else if (sum(countsOf(task)) > 1) showMapped(task, countsOf(task), live);
    }
    open = open.filter((task) => !byTask.has(task.id) || sum(countsOf(task), FINAL_STATES) < sum(countsOf(task)));
    const all = [...byTask.values()];
    const done = all.reduce((total, counts) => total + sum(counts, FINAL_STATES), 0);
    const total = all.reduce((count, counts) => count + sum(counts), 0);
    showLive([...live.slice(0, MOST_LIVE_LINES), progressBar(done, total, "tasks")]);
  };
}
