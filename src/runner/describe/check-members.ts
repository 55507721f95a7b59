import { z } from "zod";
import { messageOf } from "../../model/errors.ts";
import { LIMIT_SETTINGS, type Limits } from "../../model/limits.ts";
import type { MappingSpec, TaskKind } from "../../model/spec.ts";
import { encodeValue } from "../../model/values.ts";
import {
  type DagDefinition,
  type GroupDefinition,
  listOf,
  mappedGroupOf,
  outputOf,
  type TaskDefinition,
} from "../../sdk/definition.ts";
import {
  bodySchema,
  type CheckedDefaults,
  type CheckedTask,
  GROUP_SHAPE,
  MAP_SHAPE,
  taskShape,
} from "../../sdk/schema/task-schema.ts";
import type { AnyKind } from "../../sdk/task-kind.ts";
import { checkNotifiers } from "./check-notifiers.ts";
import type { Problems } from "./problems.ts";
import { defined, outputRef } from "./task-spec.ts";

type Member = TaskDefinition | GroupDefinition;

export interface CheckedMembers {
  /** Each task's options, with those that it inherits. */
  tasks: Map<TaskDefinition, { options: CheckedTask; templates: Record<string, string> }>;
  mappings: MappingSpec[];
}

const plainGroup = z.strictObject(GROUP_SHAPE);
const mappedGroup = plainGroup.extend(MAP_SHAPE);

/** Building a schema costs a hundred times as much as using it. */
const schemas = new Map<object | string, Partial<Record<TaskKind, { options: z.ZodType; body: z.ZodType | null }>>>();

function checkTask(task: TaskDefinition, problems: Problems): CheckedTask | undefined {
  if (task.custom !== null && typeof (task.custom as AnyKind).run !== "function") {
    return problems.add(task, "the first argument of `use` must be a kind, made with taskKind({ name, run }).");
  }
  const byKind = schemas.get(task.custom ?? task.operator) ?? {};
  schemas.set(task.custom ?? task.operator, byKind);
  const schema = byKind[task.kind] ?? { options: z.strictObject(taskShape(task)), body: bodySchema(task) };
  byKind[task.kind] = schema;
  if (typeof task.options === "function")
    return problems.add(task, "the options go before the body: (id, options, body).");
  for (const setup of listOf(task.options.setups).flatMap((handle) => outputOf(handle)?.task ?? [])) {
    if (setup.kind !== "setup") problems.add(task, `setups names "${setup.id}". Declare that with setup.`, ["setups"]);
  }
  if (task.options.taskCatchup === true && outputOf(mappedGroupOf(task)?.options.over) !== undefined) {
    const message =
      "taskCatchup cannot make up for a missed run in a group that maps over an output, since each run has another list. " +
      "Map this task alone, or write the group's list out.";
    problems.add(task, message, ["taskCatchup"]);
  }
  if (schema.body !== null) problems.check(task, schema.body, task.body, ["body"]);
  return problems.check(task, schema.options, task.options) as CheckedTask | undefined;
}

function templatesOf(task: TaskDefinition, problems: Problems): Record<string, string> {
  try {
    return (task.custom as AnyKind | null)?.templates?.(task.body, task.options) ?? {};
  } catch (error) {
    problems.add(task, messageOf(error), ["body"]);
    return {};
  }
}

function mappingSpec(member: Member, limits: Limits, problems: Problems): MappingSpec | undefined {
  const { id, options } = member;
  const outer = mappedGroupOf(member);
  if (outer !== null) {
    const message = `it is mapped inside the mapped group "${outer.id}", and mappings do not nest. Map once, over a list of every pair.`;
    return problems.add(member, message, ["over"]);
  }
  const { over } = options;
  if (!Array.isArray(over)) return outputOf(over) && { id, over: outputRef(over) };
  if (over.length > limits.maxMapLength) {
    const limit = `${limits.maxMapLength} (${LIMIT_SETTINGS.maxMapLength})`;
    return problems.add(member, `over has ${over.length} items, and the limit is ${limit}. Map over batches.`, [
      "over",
    ]);
  }
  const items = problems.read(member, "over", () => Array.from(over, (item, at) => encodeValue(item, `item ${at}`)));
  return items && { id, over: { items } };
}

function checkIds(members: Member[], problems: Problems): void {
  const seen = new Map<string, Member>();
  for (const member of members) {
    problems.checkId(member, member.ownId, member.id);
    const first = seen.get(member.id);
    if (first === undefined) seen.set(member.id, member);
    else {
      const { file, line } = problems.placeOf(first);
      problems.add(member, `the ${first.type} at ${file}:${line} already has this id. Give one of them another.`);
    }
  }
}

/** Checks a DAG's groups and tasks, each on its own. */
export function checkMembers(
  dag: DagDefinition,
  dagDefaults: CheckedDefaults,
  limits: Limits,
  problems: Problems,
): CheckedMembers {
  const members = [...dag.groups, ...dag.tasks];
  checkIds(members, problems);
  for (const owner of [dag, ...members]) checkNotifiers(owner, owner.options, problems);
  const defaults = new Map<GroupDefinition | null, CheckedDefaults>([[null, defined(dagDefaults)]]);
  for (const group of dag.groups) {
    const options = problems.check(group, group.mapped ? mappedGroup : plainGroup, group.options);
    defaults.set(group, { ...defaults.get(group.group), ...defined(options?.defaultArgs ?? {}) });
  }
  const tasks: CheckedMembers["tasks"] = new Map();
  for (const task of dag.tasks) {
    const before = problems.list.length;
    const own = checkTask(task, problems);
    if (own === undefined || problems.list.length > before) continue;
    tasks.set(task, {
      options: { ...defaults.get(task.group), ...defined(own) },
      templates: templatesOf(task, problems),
    });
  }
  const mapped = members.filter((member) => member.options.over !== undefined);
  return { tasks, mappings: mapped.flatMap((member) => mappingSpec(member, limits, problems) ?? []) };
}
