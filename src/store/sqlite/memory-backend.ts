import type { Leader } from "../../model/store.ts";
import type { Backend } from "../database.ts";
import { HintListeners } from "../hint-listeners.ts";
import { LOG_TABLES, migration, STATE_TABLES } from "../schema.ts";
import { Connection } from "./connection.ts";
import { openHandle } from "./open-handle.ts";

/** Copying an empty database's pages is several times as fast as creating its tables. */
let emptyImage: Buffer | undefined;

function createImage(): Buffer {
  const handle = openHandle(":memory:");
  handle.exec(migration(0, [...STATE_TABLES, ...LOG_TABLES], "sqlite", "memory").join(";"));
  const image = handle.serialize();
  handle.close();
  return image;
}

export function memoryBackend(): Backend {
  emptyImage ??= createImage();
  const db = new Connection(openHandle(emptyImage));
  db.handle.pragma("temp_store = memory");
  const listeners = new HintListeners();
  let holder: { leader: Leader } | undefined;

  return {
    db,
    logDb: db,
    async commit(writes, hint) {
      await db.write(writes);
      listeners.tell(hint);
    },
    hint: (hint) => listeners.tell(hint),
    onHint: (hint, listener) => listeners.add(hint, listener),
    async tryLead(leader) {
      if (holder) return undefined;
      const mine = { leader };
      holder = mine;
      return {
        lost: new Promise(() => {}),
        async release() {
          if (holder === mine) holder = undefined;
        },
      };
    },
    leader: async () => holder?.leader,
    async close() {
      db.handle.close();
    },
  };
}
