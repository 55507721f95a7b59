import { UserError } from "../model/errors.ts";
import type { ConnectionRecord } from "../model/records.ts";
import type { Json, JsonObject } from "../model/spec.ts";
import { parseConnection } from "./connection-formats.ts";
import { isJsonObject, parseJsonObject } from "./json-input.ts";

export const CONNECTION_FILE_FORMATS = ["json", "yaml", "env"] as const;
export type ConnectionFileFormat = (typeof CONNECTION_FILE_FORMATS)[number];

/** By the file's name. Standard input and output, `-`, are JSON. */
export function connectionFileFormat(file: string): ConnectionFileFormat {
  if (file === "-" || /\.json$/i.test(file)) return "json";
  if (/\.ya?ml$/i.test(file)) return "yaml";
  if (/\.env$/i.test(file)) return "env";
  throw new UserError(`${file} does not end in .json, .yaml or .env. Give its format with --file-format.`);
}

/** Not a dotenv reader, which would cut a value at its first `#`. No message quotes a line: it may hold a password. */
function fromEnvFile(text: string, file: string): JsonObject {
  const forms = new Map<string, string>();
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const [, name, value] = /^(?:export\s+)?([^=]+?)\s*=\s*(.+)$/.exec(line.trim()) ?? [];
    if (name === undefined || value === undefined || name.includes("://")) {
      throw new UserError(`${file}:${index + 1} is not a line like name=postgres://login:password@host/schema.`);
    }
    const connId = /^(?:AIRFLOW|MILLRACE)_CONN_(.+)/.exec(name)?.[1]?.toLowerCase() ?? name;
    if (forms.has(connId)) throw new UserError(`${file}:${index + 1} defines "${connId}" a second time. Keep one.`);
    forms.set(connId, value.replace(/^(["'])(.*)\1$/, "$2"));
  }
  return Object.fromEntries(forms);
}

async function fromYamlFile(text: string, file: string): Promise<JsonObject> {
  const { isPair, isScalar, parseDocument, visit } = await import("yaml");
  const document = parseDocument(text, { merge: true });
  const [error] = [...document.errors, ...document.warnings];
  if (error !== undefined) {
    const cause = error.code.toLowerCase().replaceAll("_", " ");
    const wayOut =
      error.code === "TAB_AS_INDENT" ? "Indent with spaces." : 'Write "name: value", with odd text in quotes.';
    throw new UserError(`${file}:${error.linePos?.[0].line} is not valid YAML (${cause}). ${wayOut}`);
  }
  // A password such as 012345, 1e3 or True is the text that was typed.
  visit(document, {
    Pair(_, { key, value }, path) {
      const isField = path.filter(isPair).length === 1 && String(key) !== "extra";
      if (isField && isScalar(value) && value.value !== null) value.value = value.source;
    },
  });
  let forms: Json;
  try {
    forms = document.toJS() ?? {};
  } catch {
    throw new UserError(`${file} has a * that names no anchor. Put text that starts with * in quotes.`);
  }
  if (isJsonObject(forms)) return forms;
  throw new UserError(`${file} must map each connection's id to its URI or its fields.`);
}

/** From any of the files that Airflow exports or imports. */
export async function parseConnectionFile(
  text: string,
  file: string,
  format: ConnectionFileFormat,
): Promise<ConnectionRecord[]> {
  if (text.trim() === "") throw new UserError(`${file} is empty, so there is nothing to import.`);
  const read = { json: parseJsonObject, yaml: fromYamlFile, env: fromEnvFile }[format];
  return Object.entries(await read(text, file)).map(([connId, form]) => parseConnection(connId, form));
}
