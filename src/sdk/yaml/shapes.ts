import { z } from "zod";
import type { TaskKind } from "../../model/spec.ts";
import { triggerDagKind, waitForTaskKind } from "../cross-dag.ts";
import { commandKind } from "../kinds/command.ts";
import { httpKind } from "../kinds/http.ts";
import { shellKind } from "../kinds/shell.ts";
import { sparkKind } from "../kinds/spark.ts";
import { sqlKind } from "../kinds/sql.ts";
import { bodySchema, GROUP_SHAPE, MAP_SHAPE, taskShape } from "../schema/task-schema.ts";
import type { AnyKind } from "../task-kind.ts";

/** By the key that holds a task's body. */
export const KINDS: Record<string, AnyKind | null> = {
  shell: shellKind,
  command: commandKind,
  http: httpKind,
  sql: sqlKind,
  spark: sparkKind,
  trigger_dag: triggerDagKind,
  wait_for_task: waitForTaskKind,
  empty: null,
};

/** What TypeScript has methods for, since there the body is a function. */
export const ROLES = ["setup", "teardown", "branch", "sensor"] as const;

const ids = z.union([z.string(), z.array(z.string())]).optional();
const output = z.union([z.string(), z.strictObject({ task: z.string(), pick: z.string() })]);

/** Tasks are named by their ids, where TypeScript has handles. */
const REFERENCES = {
  after: ids,
  setups: ids,
  inputs: z.record(z.string(), output).optional(),
  over: z.union([z.array(z.unknown()), output]).optional(),
};

const withReferences = (shape: z.ZodRawShape): z.ZodRawShape =>
  Object.fromEntries(
    Object.entries(shape).map(([name, schema]) => [name, REFERENCES[name as keyof typeof REFERENCES] ?? schema]),
  );

export const YAML_GROUP_SHAPE = withReferences({ ...GROUP_SHAPE, ...MAP_SHAPE });

export interface TaskShapes {
  options: z.ZodRawShape;
  body: z.ZodType;
}

export const takesRole = (custom: AnyKind | null): boolean => custom !== null && !custom.sensor;

const known = new Map<string, TaskShapes>();

export function shapesOf(key: string, role: TaskKind = "task"): TaskShapes {
  const custom = KINDS[key] ?? null;
  const nature = { kind: custom === null ? "empty" : custom.sensor ? "sensor" : role, operator: key, custom } as const;
  const shapes = known.get(`${key} ${role}`) ?? {
    options: withReferences(taskShape(nature)),
    body: custom === null ? z.literal([true, null]) : (bodySchema(nature) ?? z.unknown()),
  };
  known.set(`${key} ${role}`, shapes);
  return shapes;
}
