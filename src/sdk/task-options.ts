import type { FindingCode } from "../model/findings.ts";
import type { ExecutorName, PodSpec } from "../model/spec.ts";
import type { TriggerRule } from "../model/states.ts";
import type { Duration } from "../model/time/duration.ts";
import type { Callbacks } from "./callbacks.ts";
import type { TaskContext } from "./context.ts";
import type { AnyTask, Dependency, Inputs } from "./handles.ts";
import type { RetryPolicy } from "./retry-policies.ts";
import type { Asset } from "./schedules.ts";

/** The task options that a DAG or group can set for all its tasks. */
export interface DefaultArgs {
  /** How many more tries follow a failure. Default 0. */
  retries?: number;
  /** The wait before a retry. Default `"5m"`. */
  retryDelay?: Duration;
  /** `true` doubles the wait with each retry; a number is another factor. */
  retryExponentialBackoff?: boolean | number;
  /** The longest wait that backoff reaches. Default `"24h"`. */
  maxRetryDelay?: Duration;
  /** From 0 to 1: the share of each wait that chance may take off. `true` is 0.5. */
  retryJitter?: boolean | number;
  /** Chooses by the error whether to retry, fail, skip or reschedule. `null` turns off an inherited one. */
  retryPolicy?: RetryPolicy | null;
  /** How often a try that was lost with its machine runs again without using a retry. Default 3. */
  maxLostReruns?: number;
  /** A try that takes longer is stopped and has failed. Default `"24h"`; `null` for none. */
  executionTimeout?: Duration | null;
  /** Wait until this task has succeeded or been skipped in the previous run. */
  dependsOnPast?: boolean;
  /** As `dependsOnPast`, and wait for its direct downstreams in that run too. */
  waitForDownstream?: boolean;
  /** Its failure does not fail the run. Downstream still sees a failure. */
  allowFailure?: boolean;
  /** Whether running it twice is harmless. `false` keeps a lost try from running again unasked. */
  idempotent?: boolean;
  /** The pool whose slots it takes. Default `"default_pool"`. */
  pool?: string;
  /** How many slots a try takes. Default 1. */
  poolSlots?: number;
  /** Higher goes first when tasks wait for slots. Default 1. */
  priorityWeight?: number;
  /** How many of its instances may run at once, over all runs. */
  maxActiveTisPerDag?: number | null;
  /** The queue that remote workers take it from. */
  queue?: string;
  /** Where it runs, if not on the installation's default executor. */
  executor?: ExecutorName;
  /** Its image and resources under the Kubernetes executor. */
  pod?: PodSpec;
  /** Called when it succeeds. */
  onSuccessCallback?: Callbacks;
  /** Called when it has failed for good. */
  onFailureCallback?: Callbacks;
  /** Called when a try has failed and another will follow. */
  onRetryCallback?: Callbacks;
  /** Called when it skips itself, or its retry policy skips it. */
  onSkippedCallback?: Callbacks;
  /** Called when a `check` of severity `warn` does not pass. */
  onWarningCallback?: Callbacks;
  /** Codes of `millrace check` findings that do not apply here. */
  ignoreFindings?: readonly FindingCode[];
}

/** The options of every kind of task. */
export interface TaskOptions<
  I extends Inputs = Inputs,
  Rule extends TriggerRule = TriggerRule,
  Catchup extends boolean = boolean,
> extends DefaultArgs {
  /** Tasks or groups to wait for, without taking their outputs. */
  after?: Dependency;
  /** Tasks to wait for, whose outputs arrive in `ctx.inputs` under these names. */
  inputs?: I;
  /** Which upstream outcomes let it start. Default `"all_success"`; under any other, an input may be `undefined`. */
  triggerRule?: Rule;
  /** Make up for its own earlier failures: it gets `ctx.sinceLastSuccess`, and each input is an array, one per run. */
  taskCatchup?: Catchup;
  /** Assets that its success updates. */
  outlets?: readonly Asset[];
  /** Shown in the web UI. */
  doc?: string;
}

/** The options of a mapped task or group. */
export interface MapOptions<O, Params, Item> {
  /** An array, or a task whose output is one. There is an instance for each item; with none, a skip. */
  over: O;
  /** A readable name for an instance, shown beside its index. */
  label?: (context: TaskContext<Params, unknown, Item>) => string;
}

/** The options of a task that waits. */
export interface SensorOptions {
  /** The wait between pokes, during which it holds no slot. Default `"1m"`. */
  pokeInterval?: Duration;
  /** How long to keep poking, from the first poke. Default `"7d"`. */
  timeout?: Duration;
  /** Skip, rather than fail, at the timeout. */
  softFail?: boolean;
}

/** The options of `shortCircuit`. */
export interface ShortCircuitOptions {
  /** Default `true`: skip everything below. `false` skips the direct downstreams, and leaves the rest to their rules. */
  ignoreDownstreamTriggerRules?: boolean;
}

/** The options of `teardown`. */
export interface TeardownOptions {
  /** The setups that it undoes. It runs if one of them succeeded, whatever became of the work between. */
  setups?: AnyTask | readonly AnyTask[];
  /** A teardown has a rule of its own. */
  triggerRule?: never;
}

/** The options of `check`. */
export interface CheckOptions {
  /** `"error"`, the default, fails the task without a retry. `"warn"` flags the run and calls `onWarningCallback`. */
  severity?: "error" | "warn";
}

/** The options of a group. */
export interface GroupOptions {
  /** Tasks or groups that the group's first tasks wait for. */
  after?: Dependency;
  /** Defaults for its tasks, over those of the DAG. */
  defaultArgs?: DefaultArgs;
  /** Shown in the web UI. */
  doc?: string;
}
