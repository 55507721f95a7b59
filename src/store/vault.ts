import { UserError } from "../model/errors.ts";
import type { SecretStore } from "../model/store.ts";
import { keyIdOf, seal, unseal } from "./cipher.ts";
import type { Database } from "./database.ts";
import type { Keyring } from "./keyring.ts";
import { type Sql, sql } from "./sql.ts";
import { counters, type SecretRow, secrets } from "./tables.ts";

/** Counts a change to the secrets. Given the count that was seen, it fails its transaction, by a null, if that is old. */
function countChange(seen?: number): Sql {
  const next =
    seen === undefined ? sql`counters.value + 1` : sql`case when counters.value = ${seen} then counters.value + 1 end`;
  return sql`insert into counters (name, value) values ('secrets', 1) on conflict (name) do update set value = ${next}`;
}

/** Variables and connections, encrypted. All of them are under one key at any moment. */
export class Vault {
  readonly #db: Database;
  readonly #keyring: Keyring;

  constructor(db: Database, keyring: Keyring) {
    this.#db = db;
    this.#keyring = keyring;
  }

  store<T>(kind: SecretRow["kind"], nameOf: (record: T) => string): SecretStore<T> {
    const read = async (rest: Sql): Promise<T[]> =>
      this.#open(await secrets.read(this.#db, sql`where kind = ${kind} ${rest}`)).map((text) => JSON.parse(text));
    return {
      get: async (name) => (await read(sql`and name = ${name}`))[0],
      list: () => read(sql`order by name`),
      put: async (records) => {
        await this.#change(async () => {
          const stored = await secrets.first(this.#db, sql``);
          const key = stored ? this.#keyOf(stored) : this.#keyring.current();
          return records.map((record) => seal(key, { kind, name: nameOf(record) }, JSON.stringify(record)));
        });
      },
      // Needs no key, so that there is a way on after losing it.
      remove: async (name) => {
        const match = sql`from secrets where kind = ${kind} and name = ${name}`;
        if ((await this.#db.query(sql`select 1 ${match}`)).length === 0) return false;
        await this.#db.write([countChange(), sql`delete ${match}`]);
        return true;
      },
    };
  }

  /** Encrypts everything under a new key, in one transaction. */
  async rotate(): Promise<{ secrets: number; place: string }> {
    let key: string | undefined;
    const count = await this.#change(async () => {
      const rows = await secrets.read(this.#db, sql``);
      const texts = this.#open(rows);
      const next = key ?? this.#keyring.next();
      key = next;
      return rows.map((row, index) => seal(next, row, texts[index] as string));
    });
    return { secrets: count, place: this.#keyring.place };
  }

  /** Stores what `prepare` made, starting over if another process changed any secret meanwhile. */
  async #change(prepare: () => Promise<SecretRow[]>): Promise<number> {
    const changes = async (): Promise<number> =>
      (await counters.first(this.#db, sql`where name = 'secrets'`))?.value ?? 0;
    for (;;) {
      const seen = await changes();
      const rows = await prepare();
      try {
        await this.#db.write([countChange(seen), secrets.upsert(rows)]);
        return rows.length;
      } catch (error) {
        if ((await changes()) === seen) throw error;
      }
    }
  }

  #open(rows: SecretRow[]): string[] {
    if (!rows[0]) return [];
    const key = this.#keyOf(rows[0]);
    return rows.map((row) => unseal(key, row));
  }

  #keyOf({ keyId }: SecretRow): string {
    const keys = this.#keyring.keys();
    const key = keys.find((candidate) => keyIdOf(candidate) === keyId);
    if (key) return key;
    const found = keys.length === 0 ? "is missing or empty" : "holds a different key";
    throw new UserError(
      `The stored variables and connections are encrypted with key ${keyId}, but ${this.#keyring.place} ${found}. ` +
        "Put the original key in MILLRACE_SECRET_KEY, or restore secret.key in the home folder. " +
        "If it is lost, delete each variable and connection, and set them again.",
      "conflict",
    );
  }
}
