import type { Json, JsonObject } from "../../src/model/spec.ts";

/** One field of the form that a DAG's `params` schema makes. What no simple control fits is typed as JSON. */
export interface Param {
  name: string;
  kind: "choice" | "boolean" | "integer" | "number" | "date" | "text" | "json";
  choices: Json[];
  required: boolean;
  description: string | undefined;
  /** The default, as its control shows it. */
  initial: string;
}

const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function kindOf({ enum: choices, type, format }: JsonObject): Param["kind"] {
  if (Array.isArray(choices)) return "choice";
  if (type === "string") return format === "date" ? "date" : "text";
  return type === "boolean" || type === "integer" || type === "number" ? type : "json";
}

export function paramsOf(schema: JsonObject | null | undefined): Param[] {
  const { properties, required } = schema ?? {};
  return Object.entries(isObject(properties) ? properties : {}).map(([name, given]) => {
    const property = isObject(given) ? given : {};
    const kind = kindOf(property);
    const { default: initial, description, enum: choices } = property;
    return {
      name,
      kind,
      choices: Array.isArray(choices) ? choices : kind === "boolean" ? [true, false] : [],
      required: initial === undefined && Array.isArray(required) && required.includes(name),
      description: typeof description === "string" ? description : undefined,
      initial:
        initial === undefined ? "" : kind === "text" || kind === "date" ? String(initial) : JSON.stringify(initial),
    };
  });
}

function parseJson(name: string, text: string): Json {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${name} is not JSON: ${(error as Error).message}`);
  }
}

/** Undefined when nothing is typed. */
export function parseObject(name: string, text: string): JsonObject | undefined {
  if (text.trim() === "") return undefined;
  const value = parseJson(name, text.trim());
  if (isObject(value)) return value;
  throw new Error(`${name} must be a JSON object, such as {"region": "eu"}.`);
}

/** Only what differs from the defaults, since any conf makes a run a side run. */
export function confOf(params: Param[], form: FormData): JsonObject | undefined {
  const changed = params.flatMap(({ name, kind, initial }) => {
    const text = String(form.get(`param ${name}`) ?? "");
    if (text === initial || (text.trim() === "" && kind !== "text")) return [];
    if (kind === "text" || kind === "date") return [[name, text]];
    return [[name, kind === "integer" || kind === "number" ? Number(text) : parseJson(name, text)]];
  });
  const conf = { ...parseObject("Conf", String(form.get("conf") ?? "")), ...Object.fromEntries(changed) };
  return Object.keys(conf).length === 0 ? undefined : conf;
}
