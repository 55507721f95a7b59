import { snakeCase } from "../model/text/snake-case.ts";
import type { Column } from "./columns.ts";
import type { Reader, Upsert } from "./database.ts";
import { type Dialect, raw, type Sql, sql, type Value } from "./sql.ts";

interface TableOptions<T> {
  key: (keyof T & string)[];
  /** Set by the first insert alone. An index on such fields costs nothing when its row is written again. */
  fixed?: (keyof T & string)[];
  /** In SQLite the rows are the key's own tree: one page less to write, but slow to search if rows are large. */
  clustered?: boolean;
  /** By name: the columns in brackets, and any `where`. */
  indexes?: Record<string, string>;
  uniqueIndexes?: Record<string, string>;
}

export interface Field extends Column {
  name: string;
  /** The name in snake case, quoted. */
  column: string;
}

/** One description of a table, from which its definition, its reads and its upsert all follow. */
export class Table<T extends object = object> {
  readonly name: string;
  readonly key: Field[];
  /** The fields that an insert gives, in the order of `encode`. */
  readonly written: Field[];
  readonly fields: Field[];
  readonly #options: Omit<TableOptions<object>, "key" | "fixed"> & { fixed?: string[] };
  readonly #select: Sql;
  readonly #decoded: Field[];

  constructor(name: string, columns: Record<keyof T, Column>, options: TableOptions<T>) {
    this.name = name;
    this.#options = options;
    this.fields = Object.entries<Column>(columns).map(([field, column]) => ({
      ...column,
      name: field,
      column: `"${snakeCase(field)}"`,
    }));
    this.key = options.key.flatMap((part) => this.fields.filter((field) => field.name === part));
    this.written = this.fields.filter((field) => !field.serial);
    this.#decoded = this.fields.filter((field) => field.decode || field.nullAs !== undefined);
    const list = this.fields.map((field) => `${name}.${field.column} as "${field.name}"`);
    this.#select = raw(`select ${list.join(", ")} from`);
  }

  /** `rest` is all that follows `from <table>`. */
  read(db: Reader, rest: Sql): Promise<T[]> {
    return this.readFrom(db, sql`${raw(this.name)} ${rest}`);
  }

  /** `source` is all that follows `from`, for a join that starts at another table. */
  async readFrom(db: Reader, source: Sql): Promise<T[]> {
    const rows = await db.query<Record<string, unknown>>(sql`${this.#select} ${source}`);
    for (const row of rows) {
      for (const { name, decode, nullAs } of this.#decoded) {
        const stored = row[name] as Value;
        if (stored === nullAs) row[name] = null;
        else if (decode && stored !== null) row[name] = decode(stored);
      }
    }
    return rows as T[];
  }

  async first(db: Reader, rest: Sql): Promise<T | undefined> {
    return (await this.read(db, sql`${rest} limit 1`))[0];
  }

  /** Inserts each record, or replaces the one with its key. A field that is left out is null. */
  upsert(records: readonly Partial<T>[]): Upsert {
    return { table: this, records };
  }

  encode(record: object): Value[] {
    return this.written.map(({ name, encode, nullAs }) => {
      const value = (record as Record<string, Value | undefined>)[name];
      if (value === null || value === undefined) return nullAs ?? null;
      return encode ? encode(value) : value;
    });
  }

  /** The same table with each field as it is stored, and none left to the database. For copying. */
  verbatim(): Table<Record<string, Value>> {
    const columns = Object.fromEntries(this.fields.map(({ name, type }) => [name, { type }]));
    return new Table<Record<string, Value>>(this.name, columns, { key: this.key.map(({ name }) => name) });
  }

  /** `source` gives the rows: a `values` or a `select`. */
  upsertText(source: string): string {
    const changing = this.written.filter(
      (field) => !this.key.includes(field) && !this.#options.fixed?.includes(field.name),
    );
    const assignments = changing.map(({ column }) => `${column} = excluded.${column}`).join(", ");
    const action = assignments ? `update set ${assignments}` : "nothing";
    return `insert into ${this.name} (${columnList(this.written)}) ${source} on conflict (${columnList(this.key)}) do ${action}`;
  }

  definition(dialect: Dialect): string[] {
    const { clustered, indexes = {}, uniqueIndexes = {} } = this.#options;
    const parts = this.fields.map((field) => columnDefinition(field, dialect));
    if (!this.key.some((field) => field.serial)) {
      parts.push(`${this.fields.some((field) => field.serial) ? "unique" : "primary key"} (${columnList(this.key)})`);
    }
    const create = (kind: string, all: Record<string, string>): string[] =>
      Object.entries(all).map(([name, rest]) => `create ${kind} ${name} on ${this.name} ${rest}`);
    return [
      `create table ${this.name} (${parts.join(", ")})${clustered && dialect === "sqlite" ? " without rowid" : ""}`,
      ...create("unique index", uniqueIndexes),
      ...create("index", indexes),
    ];
  }
}

function columnList(fields: Field[]): string {
  return fields.map((field) => field.column).join(", ");
}

function columnDefinition({ column, type, nullable, serial }: Field, dialect: Dialect): string {
  const postgres = dialect === "postgres";
  if (serial) return `${column} ${type[dialect]}${postgres ? " generated by default as identity" : ""} primary key`;
  // Byte order is SQLite's only order, whatever language the PostgreSQL server was set up for.
  const collation = postgres && type.postgres === "text" ? ' collate "C"' : "";
  return `${column} ${type[dialect]}${collation}${nullable ? "" : " not null"}`;
}
