import { DEFAULT_LIMITS, type Limits } from "../model/limits.ts";
import { DEFAULT_LEADER_TIMEOUT_MS, type Store } from "../model/store.ts";
import { assembleStore } from "./assemble-store.ts";
import type { Backend } from "./database.ts";
import { fileKeyring, randomKey, settingKeyring } from "./keyring.ts";
import { fileBackend } from "./sqlite/file-backend.ts";
import { memoryBackend } from "./sqlite/memory-backend.ts";

export interface StoreOptions {
  home: string;
  /** A PostgreSQL URL. Without one, the state is in SQLite files in the home. */
  databaseUrl?: string | null;
  /** The value of MILLRACE_SECRET_KEY. Without one, the key is a file in the home. */
  secretKey?: string | null;
  limits?: Pick<Limits, "logKeepBytes">;
  /** On PostgreSQL, how long a leader may be silent before it loses the lock. */
  leaderTimeoutMs?: number;
}

async function openBackend({ home, databaseUrl, leaderTimeoutMs }: StoreOptions): Promise<Backend> {
  if (!databaseUrl) return fileBackend(home);
  const { postgresBackend } = await import("./postgres/postgres-backend.ts");
  return postgresBackend(databaseUrl, leaderTimeoutMs ?? DEFAULT_LEADER_TIMEOUT_MS);
}

/** Creates or migrates the database as needed. */
export async function openStore(options: StoreOptions): Promise<Store> {
  const { home, secretKey, limits = DEFAULT_LIMITS } = options;
  const keyring = secretKey ? settingKeyring(secretKey) : fileKeyring(home);
  return assembleStore(await openBackend(options), keyring, limits.logKeepBytes);
}

/** The same SQL on a database in memory. It uses no timer, thread or file, so a simulation on it is repeatable. */
export async function openMemoryStore({ limits = DEFAULT_LIMITS }: Pick<StoreOptions, "limits"> = {}): Promise<Store> {
  return assembleStore(memoryBackend(), settingKeyring(randomKey()), limits.logKeepBytes, 0);
}
