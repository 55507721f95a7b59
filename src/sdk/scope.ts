import type { TriggerRule } from "../model/states.ts";
import type { CatchupContext, TaskContext } from "./context.ts";
import type { TriggerDagOptions, WaitForTaskOptions, WaitTarget } from "./cross-dag.ts";
import type { AnyGroup, Inputs, InputValues, ItemOf, Over, TaskHandle } from "./handles.ts";
import type { Argv } from "./kinds/command.ts";
import type { HttpOptions, HttpRequest } from "./kinds/http.ts";
import type { ProgramOptions } from "./kinds/program-options.ts";
import type { SparkOptions } from "./kinds/spark.ts";
import type { SqlOptions, SqlRow } from "./kinds/sql.ts";
import type { TaskKind } from "./task-kind.ts";
import type {
  CheckOptions,
  GroupOptions,
  MapOptions,
  SensorOptions,
  ShortCircuitOptions,
  TaskOptions,
  TeardownOptions,
} from "./task-options.ts";

/** What the tasks of a DAG or group share: the DAG's params, and the item and id of the mapped group around them. */
export interface ScopeTypes {
  params: unknown;
  item: unknown;
  mapping: string | null;
}

type NoInputs = Record<never, never>;

type ContextOf<
  S extends ScopeTypes,
  I,
  Rule extends TriggerRule,
  Catchup extends boolean,
  Item = S["item"],
> = Catchup extends true
  ? CatchupContext<S["params"], InputValues<I, S["mapping"], Rule, true>, Item>
  : TaskContext<S["params"], InputValues<I, S["mapping"], Rule, false>, Item>;

/** What a check returns: whether each named condition holds, with the measured value if there is one. */
export type CheckResults = Readonly<
  Record<string, boolean | { ok: boolean; value?: number | string | boolean | null | undefined }>
>;

type Returns<T> = T | PromiseLike<T>;

/** `Never` is what the body may return but the task never puts out. */
interface FunctionMethod<
  S extends ScopeTypes,
  Options = unknown,
  Result = unknown,
  Never = never,
  DefaultRule extends TriggerRule = "all_success",
> {
  <R extends Returns<Result>>(
    id: string,
    body: (ctx: TaskContext<S["params"], NoInputs, S["item"]>) => R,
  ): TaskHandle<Exclude<Awaited<R>, Never>, S["mapping"]>;
  <
    R extends Returns<Result>,
    I extends Inputs = NoInputs,
    Rule extends TriggerRule = DefaultRule,
    Catchup extends boolean = false,
  >(
    id: string,
    options: TaskOptions<I, Rule, Catchup> & Options,
    body: (ctx: ContextOf<S, I, Rule, Catchup>) => R,
  ): TaskHandle<Exclude<Awaited<R>, Never>, S["mapping"]>;
}

/** Declares a task of a `taskKind`. */
export interface KindMethod<S extends ScopeTypes, Body, Options, Result> {
  (id: string, body: Body): TaskHandle<Result, S["mapping"]>;
  <O extends Over>(
    id: string,
    options: TaskOptions & Options & MapOptions<O, S["params"], ItemOf<O>>,
    body: Body,
  ): TaskHandle<Result, true>;
  (id: string, options: TaskOptions & Options, body: Body): TaskHandle<Result, S["mapping"]>;
}

/** The ways to add tasks to a DAG or a group. */
export interface Scope<S extends ScopeTypes> {
  /** A task that runs a function. What it returns is its output. */
  readonly task: FunctionMethod<S>;
  /** Returns the id of a direct downstream, a list of them, or `null`. The others are skipped. */
  readonly branch: FunctionMethod<S, unknown, string | readonly string[] | null>;
  /** Returns whether to go on. On `false`, everything below it but teardowns is skipped. */
  readonly shortCircuit: FunctionMethod<S, ShortCircuitOptions, boolean>;
  /** Makes something that a `teardown` removes. Clearing the work between them runs both again. */
  readonly setup: FunctionMethod<S>;
  /** Undoes its `setups` once the work has ended, however it ended. */
  readonly teardown: FunctionMethod<S, TeardownOptions, unknown, never, "all_done_setup_success">;
  /** Is called again and again until it returns something truthy, which is its output. It holds no slot between. */
  readonly sensor: FunctionMethod<S, SensorOptions, unknown, false | null | undefined | 0 | "">;
  /** A data check. Its results are kept with the run, and one that does not hold fails the task without a retry. */
  readonly check: FunctionMethod<S, CheckOptions, CheckResults>;
  /** A task with no work, to join or fan out edges. It needs no worker. */
  readonly empty: (id: string, options?: TaskOptions) => TaskHandle<undefined, S["mapping"]>;
  /** A task with an instance for each item of `over`. Downstream gets their outputs as an array. */
  readonly map: <
    O extends Over,
    R,
    I extends Inputs = NoInputs,
    Rule extends TriggerRule = "all_success",
    Catchup extends boolean = false,
  >(
    id: string,
    options: TaskOptions<I, Rule, Catchup> & MapOptions<O, S["params"], ItemOf<O>>,
    body: (ctx: ContextOf<S, I, Rule, Catchup, ItemOf<O, Rule>>) => R,
  ) => TaskHandle<Awaited<R>, true>;
  /** Runs a bash script, which is a template. Its output is the last line of stdout, and exit code 99 skips it. */
  readonly shell: KindMethod<S, string, ProgramOptions, string>;
  /** Runs a program with no shell. Each argument is a template, and the rest is as for `shell`. */
  readonly command: KindMethod<S, Argv, ProgramOptions, string>;
  /** Sends a request. Its output is the answer's body, parsed if it is JSON. */
  readonly http: KindMethod<S, string | HttpRequest, HttpOptions, unknown>;
  /** Runs statements, or a `.sql` file, in one transaction. Its output is the rows of the last one. */
  readonly sql: KindMethod<S, string, SqlOptions, SqlRow[]>;
  /** Runs an application with `spark-submit`. Its output is the last line that the driver prints. */
  readonly spark: KindMethod<S, string, SparkOptions, string>;
  /** Starts a run of another DAG, once however often the task is tried. Its output names that run. */
  readonly triggerDag: {
    (id: string, dag: string | { dagId: string }): TaskHandle<{ runId: string }, S["mapping"]>;
    <I extends Inputs = NoInputs, Rule extends TriggerRule = "all_success", Catchup extends boolean = false>(
      id: string,
      options: TaskOptions<I, Rule, Catchup> & TriggerDagOptions<ContextOf<S, I, Rule, Catchup>>,
      dag: string | { dagId: string },
    ): TaskHandle<{ runId: string }, S["mapping"]>;
  };
  /** Waits for a task of another DAG, or for its whole run, at the same logical date. */
  readonly waitForTask: KindMethod<
    S,
    WaitTarget,
    WaitForTaskOptions<TaskContext<S["params"], unknown, S["item"]>>,
    { state: string }
  >;
  /** A task of a kind made with `taskKind`. */
  readonly use: {
    <Body, Options, Result>(
      kind: TaskKind<Body, Options, Result>,
      id: string,
      ...body: Partial<Options> extends Options ? [body: NoInfer<Body>] : never
    ): TaskHandle<Result, S["mapping"]>;
    <Body, Options, Result, O extends Over>(
      kind: TaskKind<Body, Options, Result>,
      id: string,
      options: TaskOptions & NoInfer<Options> & MapOptions<O, S["params"], ItemOf<O>>,
      body: NoInfer<Body>,
    ): TaskHandle<Result, true>;
    <Body, Options, Result>(
      kind: TaskKind<Body, Options, Result>,
      id: string,
      options: TaskOptions & NoInfer<Options>,
      body: NoInfer<Body>,
    ): TaskHandle<Result, S["mapping"]>;
  };
  /** A group. Its id goes in front of its tasks' ids, and it can stand at either end of an edge. */
  readonly group: (id: string, options?: GroupOptions) => Group<S>;
  /**
   * A group that runs once for each item of `over`, each item at its own pace. Its tasks get `ctx.item`.
   * Returns what `build` returns, such as the last task's handle, or else the group.
   */
  readonly mapGroup: <Id extends string, O extends Over, R>(
    id: Id,
    options: GroupOptions & MapOptions<O, S["params"], ItemOf<O>>,
    build: (group: Group<{ params: S["params"]; item: ItemOf<O>; mapping: Id }>) => R,
  ) => R extends void ? AnyGroup : R;
}

/** A group of tasks. */
export interface Group<S extends ScopeTypes = { params: unknown; item: undefined; mapping: null }>
  extends Scope<S>,
    AnyGroup {}

/** A DAG. Export it from a file in the DAG folder. */
export interface Dag<Params = unknown> extends Scope<{ params: Params; item: undefined; mapping: null }> {
  readonly dagId: string;
}
