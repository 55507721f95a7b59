import type { z } from "zod";
import type { Limits } from "../model/limits.ts";
import type { TryNotes } from "../model/runs.ts";
import type { TaskServices } from "../model/task-services.ts";
import type { TryRequest } from "../model/tries.ts";
import type { TaskContext } from "./context.ts";
import type { TaskDefinition } from "./definition.ts";

/** What a kind's `run` is called with. */
export interface KindCall<Body, Options> {
  /** The last argument of the declaration, as it was written. */
  readonly body: Body;
  /** The declaration's options, as they were written: a schema's defaults and transforms are not applied. */
  readonly options: Options;
  /** The context that a task's body gets. */
  readonly ctx: TaskContext;
  /** Keeps facts with the try, such as its rendered fields. */
  readonly note: (notes: TryNotes) => void;
  /** Adds text to the try's log, as it is. */
  readonly write: (text: string) => void;
  /** The DAG folder's absolute path. */
  readonly dagsFolder: string;
  /** The installation's limits. */
  readonly limits: Limits;
  /** Asks Millrace about other runs and tasks. */
  readonly services: TaskServices;
  /** The try, as the engine sent it. */
  readonly request: TryRequest;
  /** The task, with its group and DAG, as it was declared. */
  readonly definition: TaskDefinition;
}

/** A reusable kind of task, such as `shell`. */
export interface TaskKind<Body, Options, Result> {
  /** Shown as the task's operator. */
  readonly name: string;
  /** Makes it a sensor: it takes a sensor's options, and a falsy result means "not yet". */
  readonly sensor?: boolean;
  /** Schemas of its own options, checked when the DAG loads. zod is passed in, so that tasks do not load it. */
  options?(zod: typeof z, schemas: { duration: z.ZodType }): z.ZodRawShape;
  /** The schema of its body, checked when the DAG loads. */
  body?(zod: typeof z, schemas: { duration: z.ZodType }): z.ZodType;
  /** Called as the task is declared, when `carryFile` can be used. It returns the body that the rest get. */
  declare?(body: Body): Body;
  /** The source of each templated field, by name. Called when the DAG loads; what it throws is the task's problem. */
  templates?(body: Body, options: Options): Record<string, string>;
  /** Renders its fields with a `renderer`, for `tasks render`. Without it, `templates` are rendered as plain text. */
  render?(call: KindCall<Body, Options>): Promise<unknown>;
  /** Does the work of one try. Its result is the task's output. */
  run(call: KindCall<Body, Options>): Result | Promise<Result>;
}

export type AnyKind = TaskKind<unknown, unknown, unknown>;

/** Defines a kind of task, for `dag.use(kind, id, options?, body)`. */
export function taskKind<Body, Options extends object = object, Result = unknown>(
  kind: TaskKind<Body, Options, Result>,
): TaskKind<Body, Options, Result> {
  return kind;
}
