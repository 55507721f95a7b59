import { groupBy } from "../../model/system/group-by.ts";
import { didYouMean } from "../../model/text/nearest-name.ts";
import { decodeValue } from "../../model/values.ts";
import type { CatchupContext, Connection, PreviousInstance, TaskContext } from "../context.ts";
import { mappingOf } from "../definition.ts";
import type { KindCall } from "../task-kind.ts";
import { asItems, asNumber, asString, isList, isMapping, toJavaScript } from "./coerce.ts";
import { applyFilter } from "./filters.ts";
import { airflowMacros, JINJA_GLOBALS, keyedLookup, parseJson } from "./macros.ts";
import { memberOf } from "./members.ts";
import { Moment } from "./moment.ts";
import { builtin, Callable, inOrder, own, TemplateError, Undefined } from "./objects.ts";
import type { Globals } from "./scope.ts";

export type Call = KindCall<unknown, unknown>;

interface Source extends Call {
  zone: string;
  /** Marks each text in a value as one that no run can choose, and returns the value. */
  configured<T>(value: T): T;
}

const logicalDateAs =
  (filter: string) =>
  ({ request, zone }: Source): unknown =>
    applyFilter(filter, new Moment(request.logicalDate, zone), [], new Map(), zone);

const ofPreviousSuccess =
  (field: "intervalStart" | "intervalEnd" | "startDate" | "endDate") =>
  async ({ services, request }: Source): Promise<Date | null> => {
    const run = await services.previousSuccessfulRun({ dagId: request.dagId, before: request.logicalDate });
    const time = run?.[field] ?? null;
    return time === null ? null : new Date(time);
  };

async function pull({ services, request, definition }: Source, taskId: string, key: string, indexes: unknown) {
  const { tasks } = definition.dag;
  const source = tasks.find(({ id }) => id === taskId);
  if (source === undefined) {
    const ids = tasks.map(({ id }) => id);
    throw new TemplateError(`xcom_pull() names "${taskId}", which is no task of this DAG.${didYouMean(taskId, ids)}`);
  }
  const field = (output: unknown): unknown =>
    key === "return_value" || output === undefined ? output : memberOf(output, key, `the output of "${taskId}"`);
  const output = decodeValue((await services.output({ runKey: request.runKey, taskId })) ?? undefined);
  if (mappingOf(source) === null || !Array.isArray(output)) return field(output);
  const wanted =
    indexes ?? (mappingOf(source) === mappingOf(definition) ? request.mapIndex : output.map((_, at) => at));
  const at = (index: unknown): unknown => field(output[asNumber(index)]);
  return isList(wanted) ? asItems(wanted).map(at) : at(wanted);
}

function taskInstance(source: Source): object {
  const { dagId, runId, taskId, mapIndex, tryNumber } = source.ctx;
  const xcomPull = async (ids: unknown, key: unknown, indexes: unknown, fallback: unknown): Promise<unknown> => {
    if ((ids ?? null) === null) throw new TemplateError("xcom_pull() needs task_ids.");
    const one = async (id: unknown): Promise<unknown> => {
      const found = await pull(source, asString(id), asString(key ?? "return_value"), indexes);
      return found === undefined || (found instanceof Undefined && fallback !== undefined) ? fallback : found;
    };
    return isList(ids) ? Promise.all(asItems(ids).map(one)) : one(ids);
  };
  return {
    ...{ dag_id: dagId, run_id: runId, task_id: taskId, map_index: mapIndex, try_number: tryNumber },
    xcom_pull: builtin("xcom_pull", "task_ids key map_indexes default", xcomPull),
  };
}

function runFields({ runId, logicalDate, dataInterval }: Omit<PreviousInstance["run"], "state" | "ds">): object {
  const { start, end } = dataInterval;
  return { run_id: runId, logical_date: logicalDate, data_interval_start: start, data_interval_end: end };
}

/** Takes keywords, or a dict as `ctx.previous` does. */
function previous(ctx: TaskContext): Callable {
  return new Callable(async (args, keywords) => {
    const [state, taskId] = inOrder("previous", ["state", "task_id"], args, keywords).map(
      (given) => given ?? undefined,
    );
    const query = isMapping(state) ? (toJavaScript(state) as { task_id?: unknown }) : { state, task_id: taskId };
    const found = await ctx.previous({ taskId: query.task_id, ...query } as Parameters<TaskContext["previous"]>[0]);
    if (found === null) return null;
    const run = { ...runFields(found.run), ds: found.run.ds };
    return {
      ...run,
      ...{ task_id: found.taskId, state: found.state, try_number: found.tryNumber, output: found.output ?? null },
      ...{ start_date: found.startDate, end_date: found.endDate, run: { ...run, state: found.run.state } },
    };
  });
}

function connectionFields({ connId, connType, extra, ...parts }: Connection): object {
  const extras = { extra: extra && JSON.stringify(extra), extra_dejson: extra ?? {} };
  return { conn_id: connId, conn_type: connType, ...parts, ...extras };
}

function variables({ services, configured }: Source): object {
  const reading = (read: (text: string, key: string) => unknown): unknown =>
    keyedLookup("variable", async (key) => {
      const text = await services.variable(key);
      return text === null ? undefined : configured(read(text, key));
    });
  return { value: reading((text) => text), json: reading((text, key) => parseJson(text, `the variable "${key}"`)) };
}

const VARIABLES: Record<string, (source: Source) => unknown> = {
  ...Object.fromEntries(
    ["ds", "ds_nodash", "ts", "ts_nodash", "ts_nodash_with_tz"].map((name) => [name, logicalDateAs(name)]),
  ),
  logical_date: ({ ctx }) => ctx.logicalDate,
  data_interval_start: ({ ctx }) => ctx.dataInterval.start,
  data_interval_end: ({ ctx }) => ctx.dataInterval.end,
  prev_data_interval_start_success: ofPreviousSuccess("intervalStart"),
  prev_data_interval_end_success: ofPreviousSuccess("intervalEnd"),
  prev_start_date_success: ofPreviousSuccess("startDate"),
  prev_end_date_success: ofPreviousSuccess("endDate"),
  since_last_success: ({ ctx }) =>
    (ctx as Partial<CatchupContext>).sinceLastSuccess ??
    new Undefined("since_last_success is only for a task with taskCatchup: true."),
  previous: ({ ctx }) => previous(ctx),
  run_id: ({ ctx }) => ctx.runId,
  try_number: ({ ctx }) => ctx.tryNumber,
  map_index: ({ ctx }) => ctx.mapIndex,
  task_reschedule_count: ({ ctx }) => ctx.reschedules,
  task_instance_key_str: ({ ctx }) => `${ctx.dagId}__${ctx.taskId}__${ctx.ds.replaceAll("-", "")}`,
  idempotency_key: ({ ctx }) => ctx.idempotencyKey,
  ti: taskInstance,
  task_instance: taskInstance,
  task: ({ ctx }) => ({ task_id: ctx.taskId, dag_id: ctx.dagId }),
  dag: ({ definition: { dag }, zone }) => ({ dag_id: dag.id, timezone: zone, tags: dag.options.tags ?? [] }),
  dag_run: ({ ctx, request }) => ({
    ...runFields(ctx),
    ...{ dag_id: ctx.dagId, run_type: ctx.runType, conf: request.conf ?? {} },
  }),
  params: ({ ctx }) => ctx.params,
  inputs: ({ ctx }) => Object.fromEntries(Object.entries(ctx.inputs as object).map(([name, it]) => [name, it ?? null])),
  upstream: ({ ctx }) => ctx.upstream,
  item: ({ ctx }) => (ctx.mapIndex < 0 ? new Undefined("item is only for a mapped task or group.") : ctx.item),
  triggering_asset_events: async ({ ctx }) => groupBy(await ctx.triggeringAssetEvents(), ({ asset }) => asset),
  var: variables,
  conn: ({ services, configured }) =>
    keyedLookup("connection", async (connId) => {
      const connection = await services.connection(connId);
      return connection === null ? undefined : configured(connectionFields(connection));
    }),
  macros: ({ zone }) => airflowMacros(zone),
};

/** Airflow 2's names, which old DAGs are full of. */
const RETIRED: Record<string, string> = {
  execution_date: "logical_date",
  next_execution_date: "data_interval_end",
  next_ds: "data_interval_end | ds",
  next_ds_nodash: "data_interval_end | ds_nodash",
  prev_ds: "previous().ds",
  prev_execution_date: "previous().logical_date",
  prev_execution_date_success: "prev_data_interval_start_success",
  yesterday_ds: "macros.ds_add(ds, -1)",
  tomorrow_ds: "macros.ds_add(ds, 1)",
};

export const successorOf = (name: string): string | undefined => own(RETIRED, name);

export const VARIABLE_NAMES = [...Object.keys(VARIABLES), ...Object.keys(JINJA_GLOBALS)];

function undefinedName(name: string, macros: string[]): Undefined {
  const successor = successorOf(name);
  const hint = successor
    ? ` Airflow 3 dropped it too: use ${successor}.`
    : didYouMean(name, [...VARIABLE_NAMES, ...macros]);
  return new Undefined(`"${name}" is not defined.${hint}`);
}

/** The names that one try's templates can use. Each is worked out when it is first needed. */
export function globalsOf(call: Call): Globals {
  const { timezone: zone = "UTC", userDefinedMacros: macros = {} } = call.definition.dag.options;
  const texts = new Set<string>();
  const seen = new WeakSet<object>();
  function configured<T>(value: T): T {
    if (typeof value === "string") texts.add(value);
    else if (isMapping(value) && !seen.has(value) && seen.add(value)) Object.values(value).forEach(configured);
    return value;
  }
  const source: Source = { ...call, zone, configured };
  const found = new Map<string, unknown>();
  const lookUp = (name: string): unknown => {
    if (Object.hasOwn(macros, name)) return configured(macros[name]);
    if (!VARIABLE_NAMES.includes(name)) return undefinedName(name, Object.keys(macros));
    return Object.hasOwn(VARIABLES, name) ? VARIABLES[name]?.(source) : JINJA_GLOBALS[name];
  };
  return {
    zone,
    isConfigured: (text) => texts.has(text),
    find(name) {
      if (!found.has(name)) found.set(name, lookUp(name));
      return found.get(name);
    },
  };
}
