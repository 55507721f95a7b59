import { deflateRawSync, inflateRawSync } from "node:zlib";
import { type Dialect, storableText, type Value } from "./sql.ts";

/** How a field is stored. Without `encode` and `decode` it is stored as it is. Neither is given null. */
export interface Column {
  type: Record<Dialect, string>;
  nullable?: boolean;
  /** Stored in place of null. */
  nullAs?: number;
  /** Numbered by the database, and left out of inserts. */
  serial?: boolean;
  encode?(value: unknown): Value;
  decode?(stored: Value): unknown;
}

export const integer: Column = { type: { sqlite: "integer", postgres: "bigint" } };

export const serial: Column = { ...integer, serial: true };

/** Milliseconds since the epoch, which may have a fraction. */
export const time: Column = { type: { sqlite: "integer", postgres: "double precision" } };

export const flag: Column = { type: { sqlite: "integer", postgres: "smallint" }, encode: Number, decode: Boolean };

/** Text that our own code made, and so holds nothing that a database would refuse. */
export const safeText: Column = { type: { sqlite: "text", postgres: "text" } };

export const text: Column = { ...safeText, encode: storableText };

export const json: Column = { ...safeText, encode: JSON.stringify, decode: JSON.parse };

export const bytes: Column = { type: { sqlite: "blob", postgres: "bytea" } };

/** Deflated JSON. A spec is mostly defaults, and leaving those out would tie old versions to today's defaults. */
export const packed: Column = {
  ...bytes,
  encode: (value) => deflateRawSync(JSON.stringify(value)),
  decode: (stored: Uint8Array) => JSON.parse(inflateRawSync(stored).toString()),
};

export function nullable(column: Column): Column {
  return { ...column, nullable: true };
}
