export type { CheckResult, TaskError } from "../model/runs.ts";
export type { Json, JsonObject } from "../model/spec.ts";
export type { RunState, TaskState, TriggerRule } from "../model/states.ts";
export type { Duration } from "../model/time/duration.ts";
export { type Callback, type CallbackContext, type Listener, listener } from "./callbacks.ts";
export { carryFile } from "./carried-files.ts";
export type {
  AssetEvent,
  CatchupContext,
  Connection,
  DataInterval,
  Logger,
  PreviousInstance,
  TaskContext,
} from "./context.ts";
export type { TriggerDagOptions, WaitForTaskOptions } from "./cross-dag.ts";
export { dag } from "./dag.ts";
export type { DagOptions, StandardSchema } from "./dag-options.ts";
export { type ConfigFile, dagsFrom } from "./dags-from.ts";
export { chain, crossDownstream } from "./edges.ts";
export { FailTask, RescheduleTask, SkipTask } from "./endings.ts";
export type { AnyGroup, AnyTask, Dependency, Output, TaskHandle } from "./handles.ts";
export type { HttpOptions, HttpRequest } from "./kinds/http.ts";
export { HttpError } from "./kinds/http-error.ts";
export type { ProgramOptions } from "./kinds/program-options.ts";
export { type Program, ProgramError, runProgram } from "./kinds/run-program.ts";
export type { SparkOptions } from "./kinds/spark.ts";
export type { SqlOptions, SqlRow } from "./kinds/sql.ts";
export { type EmailOptions, email } from "./notifiers/email.ts";
export { type SlackOptions, slack } from "./notifiers/slack.ts";
export { type WebhookOptions, webhook } from "./notifiers/webhook.ts";
export {
  chainRetryPolicy,
  exceptionRetryPolicy,
  type RetryDecision,
  type RetryPolicy,
  type RetryRule,
  type ThrownError,
} from "./retry-policies.ts";
export { type Asset, allOf, anyOf, asset, cronTrigger, every, type Schedule } from "./schedules.ts";
export type { CheckResults, Dag, Group, Scope, ScopeTypes } from "./scope.ts";
export { replaceFile, replaceFolder } from "./staging.ts";
export { type KindCall, type TaskKind, taskKind } from "./task-kind.ts";
export type { DefaultArgs, GroupOptions, SensorOptions, TaskOptions } from "./task-options.ts";
export { type Renderer, renderer, templateFields } from "./templates/renderer.ts";
