import { UserError } from "./errors.ts";

/**
 * A task's output as text: JSON, in which what JSON would lose is written `{ "$": tag, "v": content }`.
 * This is a stored format.
 */
export type EncodedValue = string;

const UNDEFINED: EncodedValue = '{"$":"undefined"}';

/** The least that a tagged value adds. */
const TAG_BYTES = 14;

/** Well inside the call stack, so that whatever is written can be read back. */
const MAX_DEPTH = 500;

const BYTE_ARRAYS = {
  Uint8Array,
  Uint8ClampedArray,
  Int8Array,
  Uint16Array,
  Int16Array,
  Uint32Array,
  Int32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
};

/** Thrown from inside the walk, and given its path on the way out, so that a good value pays for no paths. */
class Refusal {
  readonly what: string;
  path = "";

  constructor(what: string) {
    this.what = what;
  }
}

/** Thrown as soon as a value is sure to be too large, before that much text is made. */
export class TooLarge extends Error {}

interface Walk {
  parents: object[];
  bytesLeft: number;
}

/** `bytes` is never more than the text will take. */
function spend(walk: Walk, bytes: number): void {
  walk.bytesLeft -= bytes;
  if (walk.bytesLeft < 0) throw new TooLarge();
}

function pathStep(key: string | number): string {
  return typeof key === "string" && /^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

function childToJson(value: unknown, key: string | number, walk: Walk): unknown {
  try {
    return toJson(value, walk);
  } catch (error) {
    if (error instanceof Refusal) error.path = pathStep(key) + error.path;
    throw error;
  }
}

/** Returns `items` itself when JSON can hold it as it is. */
function arrayToJson(items: unknown[], walk: Walk): unknown[] {
  spend(walk, 2 * items.length);
  let copy = items;
  for (let index = 0; index < items.length; index++) {
    const json = childToJson(items[index], index, walk);
    if (json === items[index]) continue;
    if (copy === items) copy = items.slice();
    copy[index] = json;
  }
  return copy;
}

function recordToJson(record: Record<string, unknown>, walk: Walk): unknown {
  let copy = record;
  for (const key of Object.keys(record)) {
    spend(walk, key.length + 4);
    const json = childToJson(record[key], key, walk);
    if (json === record[key]) continue;
    if (copy === record) copy = { ...record };
    copy[key] = json;
  }
  return Object.hasOwn(record, "$") ? { $: "object", v: Object.entries(copy) } : copy;
}

function describeObject(value: object, type: string): string {
  if (type === "Promise") return "a promise (is an await missing?)";
  if ("next" in value && (Symbol.iterator in value || Symbol.asyncIterator in value)) {
    return "an iterator (collect it into an array)";
  }
  return type === "Object" ? "an object that inherits from another" : `an instance of ${type || "a class"}`;
}

/** Goes by names, which hold across realms, and then checks that a library's own `Map` is not taken for the real one. */
function objectToJson(value: object, walk: Walk): unknown {
  const prototype: object | null = Object.getPrototypeOf(value);
  if (prototype === null || prototype === Object.prototype) return recordToJson(value as Record<string, unknown>, walk);
  const type = prototype.constructor?.name ?? "Object";
  if (type === "Array" && Array.isArray(value)) return arrayToJson(value, walk);
  if (ArrayBuffer.isView(value) && (type === "Buffer" || type in BYTE_ARRAYS)) {
    spend(walk, value.byteLength);
    return { $: type, v: Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("base64") };
  }
  if (Object.prototype.toString.call(value) !== `[object ${type}]`) throw new Refusal(describeObject(value, type));
  if (type === "Object" && Object.keys(prototype).length === 0) {
    return recordToJson(value as Record<string, unknown>, walk);
  }
  spend(walk, type === "ArrayBuffer" ? (value as ArrayBuffer).byteLength : TAG_BYTES);
  if (type === "Date") return { $: type, v: (value as Date).toJSON() };
  if (type === "Map" || type === "Set") return { $: type, v: arrayToJson([...(value as Iterable<unknown>)], walk) };
  if (type === "ArrayBuffer") return { $: type, v: Buffer.from(value as ArrayBuffer).toString("base64") };
  throw new Refusal(describeObject(value, type));
}

function toJson(value: unknown, walk: Walk): unknown {
  switch (typeof value) {
    case "string":
      spend(walk, value.length);
      return value;
    case "boolean":
      return value;
    case "number":
      if (Object.is(value, -0)) return { $: "number", v: "-0" };
      return Number.isFinite(value) ? value : { $: "number", v: String(value) };
    case "bigint":
      return { $: "bigint", v: String(value) };
    case "undefined":
      spend(walk, TAG_BYTES);
      return { $: "undefined" };
    case "object": {
      if (value === null) return null;
      if (walk.parents.includes(value)) throw new Refusal("a reference to an object that contains it");
      if (walk.parents.length >= MAX_DEPTH) throw new Refusal(`nested more than ${MAX_DEPTH} levels deep`);
      walk.parents.push(value);
      const json = objectToJson(value, walk);
      walk.parents.pop();
      return json;
    }
    default:
      throw new Refusal(`a ${typeof value}`);
  }
}

/** Refuses, with its path, any part that would not arrive as its type says. `name` starts that path. */
export function encodeValue(value: unknown, name = "output", giveUpAtBytes = Infinity): EncodedValue {
  try {
    return JSON.stringify(toJson(value, { parents: [], bytesLeft: giveUpAtBytes }));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const path = error.path.length > 200 ? `${error.path.slice(0, 200)}...` : error.path;
    throw new UserError(
      `${name}${path} is ${error.what}, which cannot be passed between tasks. ` +
        "Use plain objects, arrays, strings, numbers, booleans, Date, bigint, Map, Set or byte arrays.",
    );
  }
}

/** The array of these values, without decoding them. A missing one is `undefined`. */
export function encodeList(values: readonly (EncodedValue | undefined)[]): EncodedValue {
  return `[${Array.from(values, (value) => value ?? UNDEFINED).join(",")}]`;
}

function fromTagged(tag: string, content: unknown): unknown {
  switch (tag) {
    case "undefined":
      return undefined;
    case "number":
      return Number(content);
    case "bigint":
      return BigInt(content as string);
    case "Date":
      return new Date((content as string | null) ?? Number.NaN);
    case "Map":
      return new Map(fromJson(content) as [unknown, unknown][]);
    case "Set":
      return new Set(fromJson(content) as unknown[]);
    case "object":
      return Object.fromEntries(fromJson(content) as [string, unknown][]);
    case "Buffer":
      return Buffer.from(content as string, "base64");
    default: {
      const { buffer } = new Uint8Array(Buffer.from(content as string, "base64"));
      return tag === "ArrayBuffer" ? buffer : new BYTE_ARRAYS[tag as keyof typeof BYTE_ARRAYS](buffer);
    }
  }
}

function fromJson(json: unknown): unknown {
  if (typeof json !== "object" || json === null) return json;
  if (Array.isArray(json)) return json.map(fromJson);
  const record = json as Record<string, unknown>;
  if (typeof record.$ === "string") return fromTagged(record.$, record.v);
  for (const key of Object.keys(record)) record[key] = fromJson(record[key]);
  return record;
}

export function decodeValue(encoded: EncodedValue | undefined): unknown {
  if (encoded === undefined) return undefined;
  const json: unknown = JSON.parse(encoded);
  return encoded.includes('{"$":') ? fromJson(json) : json;
}

/** The field that `pick` named, or undefined when the value has none. */
export function pickPath(value: unknown, path: readonly string[]): unknown {
  return path.reduce((parent, key) => (parent as Record<string, unknown> | undefined)?.[key], value);
}
