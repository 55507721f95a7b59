import { UserError } from "../model/errors.ts";
import { TASK_STATES } from "../model/states.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import { dayIn } from "../model/time/zoned-time.ts";
import type { TryRequest } from "../model/tries.ts";
import { decodeValue, pickPath } from "../model/values.ts";
import type { CatchupContext, TaskContext } from "../sdk/context.ts";
import { mappingOf, outputOf, type TaskDefinition } from "../sdk/definition.ts";
import { graphOf } from "./dag-graph.ts";
import { tasksById } from "./loaded-file.ts";
import { onceOf } from "./once.ts";
import { copyOf } from "./params.ts";
import { connectionsOf, dataInterval, keyOf, loggerOf, variablesOf } from "./run-context.ts";
import type { TryHost } from "./try-host.ts";

/** One try in this process. */
export interface Attempt {
  task: TaskDefinition;
  request: TryRequest;
  host: TryHost;
  params: unknown;
}

const own = <T>(record: Record<string, T> | undefined, key: string): T | undefined =>
  record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;

const dayOf = ({ dag }: TaskDefinition, time: number): string => dayIn(time, dag.options.timezone ?? "UTC");

const dateOf = (time: number | null): Date | null => (time === null ? null : new Date(time));

function inputsOf({ task, request }: Attempt): Record<string, unknown> {
  const entries = Object.entries(task.options.inputs ?? {}).map(([name, handle]) => {
    const { task: source, path } = outputOf(handle) as NonNullable<ReturnType<typeof outputOf>>;
    const each = (list: unknown, read: (item: unknown) => unknown): unknown[] => ((list ?? []) as unknown[]).map(read);
    const field = (output: unknown): unknown => pickPath(output, path);
    const gathered = mappingOf(source) !== null && mappingOf(source) !== mappingOf(task);
    const inRun = gathered ? (outputs: unknown): unknown => each(outputs, field) : field;
    const value = decodeValue(own(request.inputs, source.id));
    return [name, task.options.taskCatchup ? each(value, inRun) : inRun(value)];
  });
  return Object.fromEntries(entries);
}

function idempotencyKeyOf({ request }: Attempt): string {
  const { dagId, runId, taskId, mapIndex, onceEpoch = 0 } = request;
  return keyOf([dagId, runId, taskId, mapIndex, onceEpoch]);
}

function previousOf({ task, request, host }: Attempt): TaskContext["previous"] {
  return async ({ state, taskId = task.id } = {}) => {
    const tasks = tasksById(task.dag);
    const wanted = tasks.get(taskId);
    if (wanted === undefined) {
      throw new UserError(`previous: DAG "${task.dag.id}" has no task "${taskId}".${didYouMean(taskId, tasks.keys())}`);
    }
    if (state !== undefined && !TASK_STATES.includes(state)) {
      throw new UserError(`previous: "${state}" is not a task state.${didYouMean(String(state), TASK_STATES)}`);
    }
    const mapIndex = mappingOf(wanted) === mappingOf(task) ? request.mapIndex : -1;
    const found = await host.services.previous({
      dagId: request.dagId,
      taskId,
      mapIndex,
      before: request.logicalDate,
      state,
    });
    if (found === null) return null;
    const { run, instance, output } = found;
    return {
      taskId,
      state: instance.state,
      tryNumber: instance.tryNumber,
      startDate: dateOf(instance.startDate),
      endDate: dateOf(instance.endDate),
      output: decodeValue(output ?? undefined),
      run: {
        runId: run.runId,
        state: run.state,
        logicalDate: new Date(run.logicalDate),
        dataInterval: dataInterval(run.intervalStart, run.intervalEnd),
        ds: dayOf(task, run.logicalDate),
      },
    };
  };
}

function assetEventsOf({
  request: { dagId, assetEvents: range },
  host,
}: Attempt): TaskContext["triggeringAssetEvents"] {
  return async () => {
    const events = range === undefined ? [] : await host.services.assetEvents({ dagId, range });
    return events.map(({ asset, at, extra, source }) => ({ asset, timestamp: new Date(at), extra, source }));
  };
}

type Ids = Pick<TaskContext, "dagId" | "runId" | "taskId" | "mapIndex" | "tryNumber" | "reschedules" | "runType">;
type LazyKey = Exclude<keyof CatchupContext, keyof Ids>;

const LAZY: { [K in LazyKey]: (attempt: Attempt) => CatchupContext[K] | undefined } = {
  logicalDate: ({ request }) => new Date(request.logicalDate),
  dataInterval: ({ request }) => dataInterval(request.intervalStart, request.intervalEnd),
  ds: ({ task, request }) => dayOf(task, request.logicalDate),
  // A side run has no window, and covers its own interval.
  sinceLastSuccess: ({ task, request: { window, intervalStart, intervalEnd } }) =>
    task.options.taskCatchup ? dataInterval(window?.start ?? intervalStart, window?.end ?? intervalEnd) : undefined,
  params: ({ params }) => copyOf(params),
  inputs: inputsOf,
  item: ({ request }) => decodeValue(request.item),
  upstream: ({ task, request }) =>
    Object.fromEntries(
      Array.from(graphOf(task.dag).upstreamOf(task), ({ id }) => [id, own(request.upstream, id) ?? "success"]),
    ),
  signal: ({ host }) => host.signal,
  log: ({ host }) => loggerOf(host),
  variable: ({ host }) => variablesOf(host),
  connection: ({ host }) => connectionsOf(host),
  idempotencyKey: idempotencyKeyOf,
  once: ({ request, host }) => onceOf(request, host),
  previous: previousOf,
  triggeringAssetEvents: assetEventsOf,
};

/** Makes each field when it is first read. Unlike getters on a class, these survive `{ ...ctx }`. */
class LazyFields implements ProxyHandler<Record<PropertyKey, unknown>> {
  readonly #attempt: Attempt;

  constructor(attempt: Attempt) {
    this.#attempt = attempt;
  }

  get(made: Record<PropertyKey, unknown>, key: string | symbol): unknown {
    if (!(key in made) && key in LAZY) made[key] = LAZY[key as LazyKey](this.#attempt);
    return made[key];
  }

  has(made: object, key: string | symbol): boolean {
    return key in made || key in LAZY;
  }

  ownKeys(made: Record<PropertyKey, unknown>): (string | symbol)[] {
    for (const key of Object.keys(LAZY)) this.get(made, key);
    return Reflect.ownKeys(made);
  }
}

export function contextOf(attempt: Attempt): TaskContext {
  const { dagId, runId, taskId, mapIndex, tryNumber, reschedules = 0, runType } = attempt.request;
  const ids: Ids = { dagId, runId, taskId, mapIndex, tryNumber, reschedules, runType };
  return new Proxy(ids, new LazyFields(attempt)) as unknown as TaskContext;
}
