import { z } from "zod";
import { snakeCase } from "../../model/text/snake-case.ts";
import { DAG_SHAPE } from "../schema/dag-schema.ts";
import { defaultArgs } from "../schema/task-schema.ts";
import { FORMS } from "./forms.ts";
import { KINDS, ROLES, shapesOf, takesRole, YAML_GROUP_SHAPE } from "./shapes.ts";

type Schema = z.core.$ZodType;

/** A sentence for an option, by its name in TypeScript. */
type Docs = Record<string, string>;

/** What only TypeScript can write. */
const isCode = (schema: Schema): boolean => ["custom", "function", "date", "never"].includes(schema._zod.def.type);

/** The SDK's schemas as YAML spells them. */
function yamlSchemas(taskDocs: Docs): (shape: z.ZodRawShape, docs?: Docs) => z.ZodRawShape {
  const known = new Map<Schema, Schema>();

  function respell(shape: z.ZodRawShape, docs = taskDocs): z.ZodRawShape {
    const entries = Object.entries(shape).map(([name, schema]) => {
      const own = of(schema) as z.ZodType;
      return [snakeCase(name), Object.hasOwn(docs, name) ? own.describe(docs[name] as string) : own];
    });
    return Object.fromEntries(entries);
  }

  function of(schema: Schema): Schema {
    const made = known.get(schema) ?? translate(FORMS.get(schema)?.schema ?? schema);
    known.set(schema, made);
    return made;
  }

  function translate(schema: Schema): Schema {
    if (isCode(schema)) return z.never();
    if (schema instanceof z.ZodPipe) return of(schema.in);
    if (schema instanceof z.ZodLazy) return z.lazy(() => of(schema.unwrap()));
    if (schema instanceof z.ZodOptional) return z.optional(of(schema.unwrap()));
    if (schema instanceof z.ZodNullable) return z.nullable(of(schema.unwrap()));
    if (schema instanceof z.ZodUnion) return z.union(schema.options.filter((option) => !isCode(option)).map(of));
    if (schema instanceof z.ZodObject)
      return z.strictObject(respell(schema.shape, schema === defaultArgs ? taskDocs : {}));
    if (schema instanceof z.ZodArray) return z.array(ofItem(schema.element));
    if (schema instanceof z.ZodRecord) return z.record(z.string(), ofItem(schema.valueType));
    return schema;
  }

  /** `[sleep, 5]` and `PORT: 8080` are read as text. */
  const ofItem = (schema: Schema): Schema =>
    schema instanceof z.ZodString ? z.union([schema, z.number(), z.boolean()]) : of(schema);

  return respell;
}

/** The JSON Schema of a `*.dag.yaml`, for editors. */
export function dagJsonSchema(docs: { dag: Docs; task: Docs }): object {
  const respell = yamlSchemas(docs.task);
  const taskSchemas = Object.entries(KINDS).map(([key, custom]) => {
    const roles = takesRole(custom) ? ROLES : [];
    const options = Object.assign({}, ...roles.map((role) => shapesOf(key, role).options), shapesOf(key).options);
    return z.strictObject(
      respell({ [key]: shapesOf(key).body, ...(roles.length > 0 && { role: z.enum(roles).optional() }), ...options }),
    );
  });
  const tasks: z.ZodType = z.record(
    z.string(),
    z.lazy(() => member),
  );
  const member = z.union([...taskSchemas, z.strictObject({ tasks, ...respell(YAML_GROUP_SHAPE) })]);
  const dagId = z.string().optional().describe("By default, the file's name without .dag.yaml.");
  const file = z.strictObject({ dag_id: dagId, ...respell(DAG_SHAPE, docs.dag), tasks });
  return {
    title: "Millrace DAG",
    ...z.toJSONSchema(file, { target: "draft-07", io: "input", reused: "ref", unrepresentable: "any" }),
    patternProperties: { "^(x-|\\$schema$)": {} },
  };
}
