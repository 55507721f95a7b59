import type { AccountStore } from "../model/accounts.ts";
import type { Database } from "./database.ts";
import { type Sql, sql } from "./sql.ts";
import { tokens, users } from "./tables.ts";

function validAt(now: number): Sql {
  return sql`(expires_at is null or expires_at > ${now})`;
}

export function accountStore(db: Database): AccountStore {
  const user: AccountStore["user"] = (username) => users.first(db, sql`where username = ${username}`);
  return {
    users: () => users.read(db, sql`order by username`),
    user,
    async addUser({ username, role, passwordHash, createdAt }) {
      const added = await db.query(sql`insert into users (username, role, password_hash, created_at)
        values (${username}, ${role}, ${passwordHash}, ${createdAt}) on conflict do nothing returning 1`);
      return added.length > 0;
    },
    updateUser: ({ username, role, passwordHash }) =>
      db.write([sql`update users set role = ${role}, password_hash = ${passwordHash} where username = ${username}`]),
    removeUser: (username) =>
      db.write([
        sql`delete from tokens where username = ${username}`,
        sql`delete from users where username = ${username}`,
      ]),
    addToken: (token, hash) =>
      db.write([sql`delete from tokens where expires_at <= ${token.createdAt}`, tokens.upsert([{ ...token, hash }])]),
    async tokens(now) {
      const rows = await tokens.read(db, sql`where ${validAt(now)} order by created_at, id`);
      return rows.map(({ hash, ...token }) => token);
    },
    async token(wanted, now) {
      const row = await tokens.first(db, sql`where hash = ${wanted} and ${validAt(now)}`);
      const holder = row && (await user(row.username));
      if (!row || !holder) return undefined;
      const { hash, ...token } = row;
      return { ...token, role: holder.role };
    },
    removeToken: async (id) => (await db.query(sql`delete from tokens where id = ${id} returning 1`)).length > 0,
    removeTokensOf: (username, kind) =>
      db.write([sql`delete from tokens where username = ${username} and kind = ${kind}`]),
  };
}
