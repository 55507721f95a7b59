import type { Client } from "pg";
import type { Hint } from "../../model/store.ts";
import type { Backend } from "../database.ts";
import { HINTS, HintListeners } from "../hint-listeners.ts";
import { type Sql, sql } from "../sql.ts";
import type { Server } from "./server.ts";

const RECONNECT_MS = 500;

/** Sent when its transaction commits. */
export function notify(hint: Hint): Sql {
  return sql`select pg_notify('millrace', ${hint})`;
}

/** Listens on a connection of its own, from the first listener on. */
export function notifications(server: Server): Pick<Backend, "onHint"> & { close(): void } {
  const listeners = new HintListeners();
  let client: Client | undefined;
  let closed = false;

  async function listen(): Promise<void> {
    if (closed) return;
    const current = new server.Client();
    client = current;
    current.on("notification", ({ payload }) => listeners.tell(payload));
    try {
      await current.connect();
      (current as Client & { unref(): void }).unref();
      await current.query("listen millrace");
      // Whatever was sent while nobody listened is lost.
      for (const hint of HINTS) listeners.tell(hint);
      await new Promise((resolve) => current.once("end", resolve));
    } catch {
      current.connection.stream.destroy();
    }
    setTimeout(listen, RECONNECT_MS).unref();
  }

  return {
    onHint(hint, listener) {
      if (!client) void listen();
      return listeners.add(hint, listener);
    },
    close() {
      closed = true;
      void client?.end();
    },
  };
}
