import { isUserError } from "../model/errors.ts";
import type { Json, JsonObject } from "../model/spec.ts";
import { isSensitiveName, MASK, SecretMasker } from "../model/text/secret-masker.ts";
import { parseConnection } from "./connection-formats.ts";
import type { Context } from "./context.ts";
import { isJsonObject } from "./json-input.ts";

/** A copy with `***` for each field whose name says that it is secret. */
export function maskFields<T extends Json>(value: T): T {
  const hide = (name: string, field: Json): Json => (field !== null && isSensitiveName(name) ? MASK : field);
  return JSON.parse(JSON.stringify(value, hide));
}

/** Undoes `maskFields` in what a person sends back: a `***` stands for what `stored` has in its place. */
export function unmaskFields(sent: Json, stored: Json | undefined): Json {
  if (sent === MASK) return stored ?? sent;
  if (Array.isArray(sent) && Array.isArray(stored)) return sent.map((item, index) => unmaskFields(item, stored[index]));
  if (!isJsonObject(sent) || !isJsonObject(stored)) return sent;
  return Object.fromEntries(Object.entries(sent).map(([name, field]) => [name, unmaskFields(field, stored[name])]));
}

/** What cannot be read, as after losing the key, must not take every other view with it. */
async function readable<T>(read: () => T[] | Promise<T[]>): Promise<T[]> {
  try {
    return await read();
  } catch (error) {
    if (isUserError(error)) return [];
    throw error;
  }
}

async function knownSecrets({ store, env }: Context, conf: JsonObject | null): Promise<SecretMasker> {
  const masker = new SecretMasker();
  masker.addConf(conf);
  const connections = await readable(() => store.connections.list());
  for (const { key, value } of await readable(() => store.variables.list())) masker.addVariable(key, value);
  for (const [name, value = ""] of Object.entries(env)) {
    const [, kind, key = ""] = /^(?:MILLRACE|AIRFLOW)_(VAR|CONN)_(.+)/.exec(name) ?? [];
    if (kind === "VAR") masker.addVariable(key, value);
    if (kind === "CONN") connections.push(...(await readable(() => [parseConnection(key, value)])));
  }
  for (const connection of connections) masker.addConnection(connection);
  return masker;
}

/** A DAG may import a JSON file of credentials. Lines stay as they are, so that places in errors still hold. */
export async function maskSources(context: Context, sources: Record<string, string>): Promise<Record<string, string>> {
  const masker = await knownSecrets(context, null);
  for (const text of Object.values(sources)) masker.addVariable("", text);
  return masker.maskDeep(sources);
}

export type Mask = <T extends Json>(value: T) => Promise<T>;

/** For a conf, an output or the like, in one reply. It hides sensitive fields, and known secrets, `conf`'s among them. */
export function maskerFor(context: Context, conf: JsonObject | null = null): Mask {
  let known: Promise<SecretMasker> | undefined;
  return async (value) => {
    if (value === null) return value;
    known ??= knownSecrets(context, conf);
    return (await known).maskDeep(maskFields(value));
  };
}
