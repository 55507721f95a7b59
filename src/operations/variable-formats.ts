import type { VariableRecord } from "../model/records.ts";
import type { Json, JsonObject } from "../model/spec.ts";
import { isJsonObject } from "./json-input.ts";

/** Airflow's form for a value with a description. An object with other fields is itself the value. */
function isDescribed(entry: Json): entry is { value: Json; description?: string | null } {
  if (!isJsonObject(entry)) return false;
  const { value, description = null, ...others } = entry;
  const isText = description === null || typeof description === "string";
  return value !== undefined && isText && Object.keys(others).length === 0;
}

/** From a file as Airflow exports it. A value that is not text is stored as its JSON. */
export function importedVariables(file: JsonObject): VariableRecord[] {
  return Object.entries(file).map(([key, entry]) => {
    const { value, description } = isDescribed(entry) ? entry : { value: entry, description: null };
    return { key, value: typeof value === "string" ? value : JSON.stringify(value), description: description || null };
  });
}

/** As JSON where that reads back as the same text, and otherwise as the text. */
function exportedValue(text: string): Json {
  try {
    const value = JSON.parse(text) as Json;
    return typeof value !== "string" && JSON.stringify(value) === text && !/\d{16}|\de\+/.test(text) ? value : text;
  } catch {
    return text;
  }
}

export function exportedVariables(records: VariableRecord[]): JsonObject {
  const entries = records.map(({ key, value: text, description }) => {
    const value = exportedValue(text);
    const looksDescribed = isJsonObject(value) && "value" in value;
    return [key, description !== null || looksDescribed ? { value, description } : value];
  });
  return Object.fromEntries(entries);
}
