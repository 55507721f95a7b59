import type { CommandStore } from "../model/store.ts";
import type { Backend } from "./database.ts";
import { paged, sql } from "./sql.ts";
import { commands } from "./tables.ts";

export function commandStore({ db, hint }: Backend): CommandStore {
  return {
    async enqueue(envelope, at) {
      await db.write([
        sql`insert into commands (id, at, envelope) values (${envelope.id}, ${at}, ${JSON.stringify(envelope)})
          on conflict (id) do nothing`,
      ]);
      hint("commands");
    },
    async pending(limit) {
      const rows = await commands.read(db, sql`where reply is null order by "position" ${paged({ limit })}`);
      return rows.flatMap((row) => row.envelope ?? []);
    },
    reply: async (id) => (await commands.first(db, sql`where id = ${id} and reply is not null`))?.reply ?? undefined,
  };
}
