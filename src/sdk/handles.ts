import type { TriggerRule } from "../model/states.ts";

/** How often a task runs: `null` for once, `true` for each item of its own `over`, or the id of its mapped group. */
export type Mapping = null | true | string;

/** Any task's output, or a field of one. */
export interface AnyOutput<T = unknown, M extends Mapping = Mapping> {
  /** Only in the types. */
  readonly "~output": { value: T; mapping: M };
}

/** What a task will return. Name it in `inputs` or `over` to make an edge and receive the value. */
export interface Output<T, M extends Mapping = null> extends AnyOutput<T, M> {
  /** One field of the output; of each instance's output, for a mapped task. */
  pick<K extends keyof T & string>(key: K): Output<T[K], M>;
}

/** Any task, whatever it returns. */
export interface AnyTask extends AnyOutput {
  /** With its groups' ids in front, joined by dots. */
  readonly taskId: string;
  readonly dagId: string;
}

/** A declared task. */
export interface TaskHandle<T, M extends Mapping = null> extends Output<T, M> {
  /** With its groups' ids in front, joined by dots. */
  readonly taskId: string;
  readonly dagId: string;
}

/** Any group. */
export interface AnyGroup {
  /** With its parents' ids in front, joined by dots. */
  readonly groupId: string;
}

/** One end of an edge: a task, a group or a list of them. */
export type Dependency = AnyTask | AnyGroup | readonly (AnyTask | AnyGroup)[];

/** The `inputs` option: outputs, by the names under which the body gets them. */
export type Inputs = Readonly<Record<string, AnyOutput>>;

/** What a task or group can be mapped over: an array, an output that is one, or a mapped task. */
export type Over = readonly unknown[] | AnyOutput<readonly unknown[], null> | AnyOutput<unknown, true | string>;

/** One item of `over`. A mapped task's instance that did not succeed gives none, which only `all_success` rules out. */
export type ItemOf<O, Rule extends TriggerRule = "all_success"> = O extends readonly (infer Item)[]
  ? Item
  : O extends AnyOutput<readonly (infer Item)[], null>
    ? Item
    : O extends AnyOutput<infer Item>
      ? Item | MissingUnder<Rule>
      : undefined;

type MissingUnder<Rule> = [Rule] extends ["all_success"] ? never : undefined;

type Arrival<O, Group, Missing> =
  O extends AnyOutput<infer T, infer M> ? (M extends null | Group ? T | Missing : (T | Missing)[]) : never;

/** What the body gets for `inputs`. Only `all_success` promises that every upstream has an output. */
export type InputValues<I, Group, Rule extends TriggerRule, Catchup extends boolean> = {
  -readonly [K in keyof I]: Catchup extends true
    ? Arrival<I[K], Group, undefined>[]
    : Arrival<I[K], Group, MissingUnder<Rule>>;
};
