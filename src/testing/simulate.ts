import { UserError } from "../model/errors.ts";
import { DEFAULT_LIMITS } from "../model/limits.ts";
import type { DagSpec } from "../model/spec.ts";
import type { TaskServices } from "../model/task-services.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import { type Clock, systemClock } from "../model/time/clock.ts";
import type { Tick } from "../model/timetable.ts";
import { clearTasks } from "../operations/clear.ts";
import { parseConnection } from "../operations/connection-formats.ts";
import { findTask } from "../operations/dags.ts";
import { completeTicks, dateRange, tickFor } from "../operations/schedule.ts";
import type { SelectionInput } from "../operations/selection.ts";
import { why } from "../operations/why/why.ts";
import { timetableOf } from "../rules/timetable.ts";
import type { AnyTask } from "../sdk/handles.ts";
import { shown } from "../sdk/shown.ts";
import { keyOf, resultsOf } from "./results.ts";
import { directorOf } from "./script.ts";
import { Simulation } from "./simulation.ts";
import { subjectOf } from "./test-subject.ts";
import type { ClearOptions, DateRange, OneDate, SimulatedRun, SimulatedRuns, SimulateOptions } from "./types.ts";

type Options = SimulateOptions & OneDate & Partial<DateRange>;

const OPTIONS = "date start end tries bodies callbacks listeners conf variables connections pools".split(" ");
const CLEAR_OPTIONS = "tasks upstream downstream onlyFailed resetOnce".split(" ");
const PARALLELISM = 32;

/** A test may name dates that have not come yet. */
const END_OF_TIME: Clock = { ...systemClock, now: () => Infinity };

function checkNames(what: string, options: object, known: string[]): void {
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const hint = didYouMean(unknown, known) || ` Its options are ${known.join(", ")}.`;
  throw new UserError(`${what} has no option ${shown(unknown)}.${hint}`);
}

function ticksOf(spec: DagSpec, { date, start, end }: Options): Tick[] {
  if (start === undefined && end === undefined) {
    return [date === undefined ? timetableOf(spec).latest(Date.now()) : tickFor(spec, date)];
  }
  if (start === undefined || end === undefined || date !== undefined) {
    throw new UserError("simulate takes either a date, or both a start and an end.");
  }
  const { from, to } = dateRange(spec.timezone, start, end);
  return completeTicks({ clock: END_OF_TIME, limits: DEFAULT_LIMITS }, spec, from, to);
}

function secretsOf({ variables = {}, connections = {} }: Options): Partial<TaskServices> {
  const values = new Map(Object.entries(variables));
  const records = new Map(Object.entries(connections).map(([id, form]) => [id, parseConnection(id, form)]));
  return { variable: async (key) => values.get(key) ?? null, connection: async (id) => records.get(id) ?? null };
}

function poolsOf(spec: DagSpec, { pools = {} }: Options): Record<string, number> {
  const used = new Set(spec.tasks.map(({ pool }) => pool));
  for (const [name, slots] of Object.entries(pools)) {
    if (!used.has(name)) throw new UserError(`pools: no task uses ${shown(name)}.${didYouMean(name, used)}`);
    if (!Number.isInteger(slots) || slots < -1) {
      throw new UserError(`pools: "${name}" needs a whole number of slots, but has ${shown(slots)}.`);
    }
  }
  return pools;
}

function tasksOf(spec: DagSpec, tasks: ClearOptions["tasks"]): SelectionInput["tasks"] {
  return tasks?.flatMap((task) => {
    if (typeof task !== "string" && "groupId" in task) {
      return spec.tasks.filter(({ id }) => id.startsWith(`${task.groupId}.`)).map(({ id }) => ({ taskId: id }));
    }
    const [, taskId = "", index] = /^(.*?)(?:\[(\d+)\])?$/s.exec(typeof task === "string" ? task : task.taskId) ?? [];
    return { taskId, mapIndex: index === undefined ? undefined : Number(index) };
  });
}

/** Out of the way of `toEqual`, snapshots and printing. */
function withMethods<Data extends object, Methods extends object>(data: Data, methods: Methods): Data & Methods {
  for (const [name, value] of Object.entries(methods)) Object.defineProperty(data, name, { value });
  return data as Data & Methods;
}

/**
 * Runs a DAG on the real engine, in memory and on a virtual clock, until nothing more can happen.
 * `dag` is what `dag()` returns, or the path of a file with one DAG, such as a YAML file.
 *
 * @example
 * const run = await simulate(orders, { date: "2026-03-09", tries: { extract: ["fail", "success"] } });
 * expect(run.tasks.extract).toMatchObject({ state: "success", tryNumber: 2 });
 */
export function simulate(dag: { dagId: string } | string, options: SimulateOptions & DateRange): Promise<SimulatedRuns>;
export function simulate(dag: { dagId: string } | string, options?: SimulateOptions & OneDate): Promise<SimulatedRun>;
export async function simulate(dag: unknown, options: Options = {}): Promise<SimulatedRun | SimulatedRuns> {
  checkNames("simulate", options, OPTIONS);
  const subject = await subjectOf(dag, options.listeners ?? []);
  const { spec } = subject.version;
  const ticks = ticksOf(spec, options);
  const logs = new Map<string, string>();
  const simulation = new Simulation(
    {
      ...subject,
      limits: DEFAULT_LIMITS,
      parallelism: PARALLELISM,
      pools: poolsOf(spec, options),
      direct: directorOf(spec, options.tries ?? {}, options.bodies ?? true),
      callsBack: options.callbacks ?? true,
      outside: secretsOf(options),
      write: (key, text) => logs.set(keyOf(key), (logs.get(keyOf(key)) ?? "") + text),
    },
    (ticks.at(-1) as Tick).runAfter,
  );

  async function clear(
    { tasks, ...rest }: ClearOptions & Partial<DateRange>,
    runIds?: string[],
  ): Promise<SimulatedRuns> {
    checkNames("clear", rest, runIds ? CLEAR_OPTIONS : [...CLEAR_OPTIONS, "start", "end"]);
    const plan = await clearTasks(simulation.context, { ...rest, dagId: spec.id, runIds, tasks: tasksOf(spec, tasks) });
    if (plan.emptyBecause !== null) throw new UserError(`Nothing was cleared. ${plan.emptyBecause}`);
    await simulation.rest();
    return results();
  }

  async function results(): Promise<SimulatedRuns> {
    const runs = (await resultsOf(simulation, spec, logs)).map(
      ([run, facts], index): SimulatedRun =>
        withMethods(facts, {
          task: ({ taskId }: { taskId: string }) => facts.tasks[findTask(spec, taskId).id] as never,
          async why(task?: string | AnyTask) {
            const question = { dagId: spec.id, runId: run.runId, ...tasksOf(spec, task ? [task] : [])?.[0] };
            const { lines, fixes } = await why(simulation.context, question, "all");
            const edits = fixes.filter(({ command }) => command === null).map(({ advice }) => advice);
            return [...lines.map(({ depth, text }) => "  ".repeat(depth) + text), ...edits].join("\n");
          },
          clear: async (what: ClearOptions = {}) => (await clear(what, [run.runId]))[index] as SimulatedRun,
        }),
    );
    return withMethods(runs, { clear: (what: ClearOptions = {}) => clear(what) });
  }

  const requests = ticks.map((tick) => ({ tick, side: false }));
  await simulation.run(requests, options.conf);
  const runs = await results();
  return options.start === undefined ? (runs[0] as SimulatedRun) : runs;
}
