import type { LoadProblem, Place, TaskKind } from "../model/spec.ts";
import type { Listener } from "./callbacks.ts";
import type { DagOptions } from "./dag-options.ts";
import type { Site } from "./site.ts";

// What the builder records. Nothing here has been checked: that is done once, when the file is described.

/** For definitions that come from a data file rather than from code. */
export interface Origin {
  /** The place of the option at `path`, or of the definition itself for an empty one. */
  locate(path: readonly PropertyKey[]): Place;
  /** An option's name as that file spells it. */
  spell?(name: string): string;
}

export interface Located {
  site: Site;
  origin?: Origin;
}

export type RawOptions = Readonly<Record<string, unknown>>;

export interface DagDefinition extends Located {
  type: "dag";
  id: string;
  options: DagOptions;
  tasks: TaskDefinition[];
  /** How many more were declared once it was past the limit. They are only counted. */
  surplusTasks: number;
  groups: GroupDefinition[];
  edges: EdgeDefinition[];
  /** What the builder could not record. */
  mistakes: (Located & { message: string })[];
}

interface Member extends Located {
  /** With its groups' ids in front. */
  id: string;
  /** As it was written. */
  ownId: unknown;
  dag: DagDefinition;
  group: GroupDefinition | null;
  options: RawOptions;
}

export interface GroupDefinition extends Member {
  type: "group";
  mapped: boolean;
}

export interface TaskDefinition extends Member {
  type: "task";
  kind: TaskKind;
  operator: string;
  /** The `taskKind()` that runs it. Null where the body is a plain function. */
  custom: object | null;
  body: unknown;
}

/** From `chain` or `crossDownstream`: each of `to` waits for each of `from`. */
export interface EdgeDefinition extends Located {
  operator: string;
  from: readonly unknown[];
  to: readonly unknown[];
}

export interface ListenerDefinition extends Located {
  type: "listener";
  listener: Listener;
}

export interface NotifierDefinition {
  type: "notifier";
  name: "slack" | "webhook" | "email";
  options: unknown;
}

export type Definition =
  | NotifierDefinition
  | DagDefinition
  | GroupDefinition
  | TaskDefinition
  | { type: "field"; task: TaskDefinition; path: string[] }
  | ListenerDefinition
  | { type: "failure"; problem: LoadProblem };

const DEFINITION = Symbol.for("millrace.definition");

/** Ties what the user holds to its record. */
export function withDefinition<T extends object>(value: T, definition: Definition): T {
  return Object.defineProperty(value, DEFINITION, { value: definition });
}

export function definitionOf(value: unknown): Definition | undefined {
  return (value as { [DEFINITION]?: Definition } | null | undefined)?.[DEFINITION];
}

/** Makes the problems of a DAG, group or task point into a data file. */
export function setOrigin(value: object, origin: Origin): void {
  const definition = definitionOf(value);
  if (definition !== undefined && "site" in definition) definition.origin = origin;
}

/** Exported in place of a DAG that could not be made, it is reported while the file's other DAGs load. */
export function loadFailure(problem: LoadProblem): object {
  return withDefinition({}, { type: "failure", problem });
}

/** DAGs made since the last file was collected, to tell which of them it did not export. */
export const uncollectedDags: DagDefinition[] = [];

/** The task's own option, or else the nearest `defaultArgs` that has it. */
export function inheritedOption(task: TaskDefinition, name: string): unknown {
  let value = task.options[name];
  for (let group = task.group; value === undefined && group !== null; group = group.group) {
    value = (group.options.defaultArgs as RawOptions | undefined)?.[name];
  }
  return value === undefined ? (task.dag.options.defaultArgs as RawOptions | undefined)?.[name] : value;
}

export function mappedGroupOf(member: TaskDefinition | GroupDefinition): GroupDefinition | null {
  let group = member.group;
  while (group !== null && !group.mapped) group = group.group;
  return group;
}

/** The id of the mapping that multiplies the task: its mapped group's, or its own. */
export function mappingOf(task: TaskDefinition): string | null {
  return mappedGroupOf(task)?.id ?? (task.options.over === undefined ? null : task.id);
}

/** The task and field that a handle, or its `pick`, stands for. */
export function outputOf(value: unknown): { task: TaskDefinition; path: string[] } | undefined {
  const definition = definitionOf(value);
  if (definition?.type === "task") return { task: definition, path: [] };
  return definition?.type === "field" ? definition : undefined;
}

/** For the options that take one thing or a list. */
export function listOf<T>(value: T | readonly T[] | undefined): readonly T[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value as T];
}

export function valueAt(root: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce((value, key) => Object(value)[key], root);
}
