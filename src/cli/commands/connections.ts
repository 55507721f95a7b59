import { oneOf } from "../../app/setting-values.ts";
import { UserError } from "../../model/errors.ts";
import type { ConnectionRecord } from "../../model/records.ts";
import { MASK } from "../../model/text/secret-masker.ts";
import {
  CONNECTION_FILE_FORMATS,
  connectionFileFormat,
  parseConnectionFile,
} from "../../operations/connection-files.ts";
import { connectionFields, connectionUri, parseConnection } from "../../operations/connection-formats.ts";
import { maskFields } from "../../operations/masking.ts";
import { connections } from "../../operations/secrets.ts";
import { command } from "../command.ts";
import { readTextFile, writeExport } from "../files.ts";
import { noteImported, warnOfOverride } from "../notices.ts";
import { aliased, flag, jsonObject, option, output, textOption, withDefault } from "../options.ts";
import { type Format, jsonText, printRows, type Row, yamlText } from "../rows.ts";
import { note } from "../terminal.ts";
import { counted } from "../wording.ts";

const showSecrets = flag("--show-secrets", "Show passwords and the sensitive fields of extra");
const overwrite = flag("--overwrite", "Replace a stored connection with the same id");
const fileFormat = aliased(
  option(
    "--file-format <format>",
    "json, yaml or env; by default, as the file's name says",
    oneOf(CONNECTION_FILE_FORMATS),
  ),
  "--format",
);

function printConnections(format: Format, records: ConnectionRecord[], withSecrets: boolean): Promise<void> {
  const rows = records
    .map((record) =>
      withSecrets ? record : { ...record, password: record.password && MASK, extra: maskFields(record.extra) },
    )
    .map((record) => ({
      conn_id: record.connId,
      ...connectionFields(record),
      extra_dejson: record.extra ?? {},
      get_uri: connectionUri(record),
    }));
  const columns = ["conn_id", "conn_type", "host", "port", "schema", "login", "password", "extra"];
  return printRows<Row>(format, rows, { columns });
}

const list = command(
  "connections list",
  { summary: "List the stored connections", examples: ["connections list"], options: { showSecrets, output } },
  async ({ showSecrets, output }, session) =>
    printConnections(output, await connections.list(await session.context({ dags: false })), showSecrets),
);

const get = command(
  "connections get <conn_id>",
  {
    summary: "Show a connection, as a task would get it",
    examples: ["connections get warehouse -o json"],
    options: { showSecrets, output },
  },
  async ({ connId, showSecrets, output }, session) => {
    const context = await session.context({ dags: false });
    const record = (await connections.lookUp(context, connId)) ?? (await connections.find(context, connId));
    await printConnections(output, [record], showSecrets);
  },
);

const add = command(
  "connections add <conn_id>",
  {
    summary: "Store a connection, encrypted",
    details: "Give a URI, JSON or single fields. A single field replaces that part of the URI or JSON.",
    examples: [
      "connections add warehouse --conn-uri postgres://etl:secret@db.internal:5432/sales",
      "connections add api --conn-type http --conn-host https://api.example.com",
    ],
    options: {
      uri: option("--conn-uri <uri>", "type://login:password@host:port/schema?extra"),
      json: option("--conn-json <json>", "An object of conn_type, host, login and so on", jsonObject),
      type: option("--conn-type <type>", "Such as postgres, sqlite, http, slack or smtp"),
      server: textOption("--conn-host <host>", "The host"),
      serverPort: textOption("--conn-port <port>", "The port"),
      schema: textOption("--conn-schema <schema>", "The database or schema"),
      login: textOption("--conn-login <login>", "The user's name"),
      password: textOption("--conn-password <password>", "The password or token"),
      extra: textOption("--conn-extra <json>", "More fields, as a JSON object"),
      description: textOption("--conn-description <text>", "What it is for"),
      overwrite,
    },
  },
  async (input, session) => {
    const { connId, uri, json, type, server, serverPort, schema, login, password, extra, description } = input;
    if ((uri ?? json ?? type) === undefined || (uri !== undefined && json !== undefined)) {
      throw new UserError("Give one of --conn-uri and --conn-json, or else --conn-type with the other fields.");
    }
    const fields = {
      uri,
      conn_type: type,
      host: server,
      port: serverPort,
      schema,
      login,
      password,
      extra,
      description,
    };
    const given = Object.entries(fields).filter((entry): entry is [string, string] => entry[1] !== undefined);
    const record = parseConnection(connId, { ...json, ...Object.fromEntries(given) });
    const context = await session.context({ dags: false });
    if ((await connections.put(context, [record], input.overwrite ? "overwrite" : "skip")).length > 0) {
      throw new UserError(`There is already a connection "${connId}". Add --overwrite to replace it.`, "conflict");
    }
    note(`Added the connection ${connId}.`);
    warnOfOverride(connections.overriddenBy(context, connId));
  },
);

const remove = command(
  "connections delete <conn_id>",
  { summary: "Delete a connection", examples: ["connections delete warehouse"] },
  async ({ connId }, session) => {
    await connections.remove(await session.context({ dags: false }), connId);
    note(`Deleted the connection ${connId}.`);
  },
);

const importFile = command(
  "connections import <file>",
  {
    summary: "Store connections from a JSON, YAML or .env file, as Airflow exports them",
    examples: ["connections import connections.yaml --overwrite"],
    options: { overwrite, fileFormat },
  },
  async ({ file, overwrite, fileFormat = connectionFileFormat(file) }, session) => {
    const records = await parseConnectionFile(await readTextFile(file), file, fileFormat);
    const skipped = await connections.put(
      await session.context({ dags: false }),
      records,
      overwrite ? "overwrite" : "skip",
    );
    noteImported("connection", records.length, skipped, " Add --overwrite to replace it.");
  },
);

const exportFile = command(
  "connections export <file>",
  {
    summary: "Write the connections, unencrypted, to a file, or with - to standard output",
    examples: ["connections export connections.json", "connections export - --file-format env"],
    options: {
      fileFormat,
      form: withDefault(option("--serialization-format <form>", "For env: uri or json", oneOf(["uri", "json"])), "uri"),
    },
  },
  async ({ file, form, fileFormat = connectionFileFormat(file) }, session) => {
    const stored = await connections.list(await session.context({ dags: false }));
    const byId = Object.fromEntries(stored.map((record) => [record.connId, connectionFields(record)]));
    const line = (record: ConnectionRecord): string =>
      `${record.connId}=${form === "uri" ? connectionUri(record) : JSON.stringify(connectionFields(record))}\n`;
    const write = { json: () => jsonText(byId), yaml: () => yamlText(byId), env: () => stored.map(line).join("") };
    await writeExport(file, await write[fileFormat](), counted(stored.length, "connection"));
  },
);

export const commands = [list, get, add, remove, importFile, exportFile];
