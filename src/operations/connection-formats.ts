import { UserError } from "../model/errors.ts";
import type { ConnectionRecord } from "../model/records.ts";
import type { Json, JsonObject } from "../model/spec.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import { isJsonObject, parseJsonObject } from "./json-input.ts";

/** The query parameter that holds an `extra` which is more than flat text. */
const EXTRA_PARAMETER = "__extra__";
const PARTS = ["conn_type", "description", "host", "login", "password", "schema", "port", "extra"];
const FIELDS = [...PARTS, "extra_dejson", "uri", "conn_id"];

/** `type://[protocol://][login[:password]@]host[:port][/schema][?extra]`. `URL` would refuse an empty host, and rewrite others. */
const URI =
  /^(?<type>[a-z][\w+.-]*):\/\/(?<protocol>[a-z][\w+.-]*:\/\/)?(?:(?<login>[^:/?#]*)(?::(?<password>[^/?#]*))?@)?(?<host>\[[^\]]*\]|[^:/?#@]*)(?::(?<port>\d*))?(?:\/(?<schema>[^?#@]*))?(?:\?(?<query>[^#]*))?$/i;

// No message here quotes a value: any part of a malformed connection may be its password.
const refusal = (connId: string, problem: string): UserError => new UserError(`Connection "${connId}" ${problem}`);

function decode(part: string | undefined): string | null {
  if (!part) return null;
  return part.replace(/(%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}

function portOf(connId: string, port: Json | undefined): number | null {
  if (port === undefined || port === null || port === "") return null;
  if (/^\d{1,5}$/.test(String(port)) && Number(port) <= 65_535) return Number(port);
  throw refusal(connId, "has a port that is not a number from 0 to 65535.");
}

function extraOf(connId: string, extra: Json | undefined): JsonObject | null {
  if (extra === undefined || extra === null || extra === "") return null;
  if (isJsonObject(extra)) return extra;
  return parseJsonObject(String(extra), `The extra of connection "${connId}"`);
}

const typeOf = (type: string): string => (type === "postgresql" ? "postgres" : type.replaceAll("-", "_"));

function fromUri(connId: string, uri: string): ConnectionRecord {
  const parts = URI.exec(uri)?.groups;
  if (parts === undefined) {
    throw refusal(
      connId,
      "is not a URI like postgres://login:password@host:5432/schema. In a password, write / as %2F, ? as %3F and # as %23.",
    );
  }
  const query = Object.fromEntries(new URLSearchParams(parts.query));
  const host = decode(parts.host?.replace(/^\[|\]$/g, ""));
  return {
    connId,
    connType: typeOf((parts.type ?? "").toLowerCase()),
    description: null,
    host: host && (parts.protocol ?? "") + host,
    port: portOf(connId, parts.port),
    schema: decode(parts.schema),
    login: decode(parts.login),
    password: decode(parts.password),
    extra: extraOf(connId, query[EXTRA_PARAMETER] ?? (parts.query ? query : null)),
  };
}

function fromFields(connId: string, fields: JsonObject): ConnectionRecord {
  const unknown = Object.keys(fields).find((name) => !FIELDS.includes(name));
  if (unknown !== undefined) {
    const hint = didYouMean(unknown, FIELDS) || ` The fields are ${PARTS.join(", ")}.`;
    throw refusal(connId, `has an unknown field "${unknown}".${hint}`);
  }
  const text = (name: string): string | null => {
    const value = fields[name] ?? null;
    if (typeof value === "object" && value !== null) throw refusal(connId, `has a ${name} that is not text.`);
    return value === null || value === "" ? null : String(value);
  };
  const uri = text("uri");
  const base = uri === null ? undefined : fromUri(connId, uri);
  const type = text("conn_type")?.trim().toLowerCase() ?? base?.connType ?? "generic";
  if (!/^[a-z]([\w+.-]*\w)?$/.test(type)) throw refusal(connId, "has a conn_type that is not a word such as postgres.");
  return {
    connId,
    connType: typeOf(type),
    description: text("description"),
    host: text("host") ?? base?.host ?? null,
    port: portOf(connId, fields.port ?? base?.port),
    schema: text("schema") ?? base?.schema ?? null,
    login: text("login") ?? base?.login ?? null,
    password: text("password") ?? base?.password ?? null,
    extra: extraOf(connId, fields.extra ?? fields.extra_dejson ?? base?.extra),
  };
}

/** From any of Airflow's forms: a URI, an object of snake_case fields, or such an object as JSON text. */
export function parseConnection(connId: string, form: Json): ConnectionRecord {
  if (isJsonObject(form)) return fromFields(connId, form);
  if (typeof form !== "string") throw refusal(connId, "must be a URI, or an object of fields.");
  const text = form.trim();
  if (text.startsWith("{")) return fromFields(connId, parseJsonObject(text, `Connection "${connId}"`));
  return fromUri(connId, text);
}

/** As Airflow exports it, with `extra` as JSON text. */
export function connectionFields(connection: ConnectionRecord): JsonObject {
  const { connType, description, login, password, host, port, schema, extra } = connection;
  return {
    conn_type: connType,
    description,
    login,
    password,
    host,
    port,
    schema,
    extra: extra && JSON.stringify(extra),
  };
}

export function connectionUri({ connType, login, password, host, port, schema, extra }: ConnectionRecord): string {
  const encode = (part: string | null): string => encodeURIComponent(part ?? "");
  const user = login === null && password === null ? "" : `${encode(login)}${password ? `:${encode(password)}` : ""}@`;
  const entries = Object.entries(extra ?? {});
  const flat = entries.every((entry): entry is [string, string] => typeof entry[1] === "string");
  const query = new URLSearchParams(flat ? entries : { [EXTRA_PARAMETER]: JSON.stringify(extra) }).toString();
  const address = `${encode(host)}${port === null ? "" : `:${port}`}${schema || query ? `/${encode(schema)}` : ""}`;
  return `${connType.replaceAll("_", "-")}://${user}${address}${query && `?${query}`}`;
}
