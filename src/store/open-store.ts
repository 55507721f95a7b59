import { DEFAULT_LIMITS, type Limits } from "../model/limits.ts";
import type { Store } from "../model/store.ts";
import { assembleStore } from "./assemble-store.ts";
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
}

/** Creates or migrates the database as needed. */
export async function openStore({ home, secretKey, limits = DEFAULT_LIMITS }: StoreOptions): Promise<Store> {
  const keyring = secretKey ? settingKeyring(secretKey) : fileKeyring(home);
  return assembleStore(fileBackend(home), keyring, limits.logKeepBytes);
}

/** The same SQL on a database in memory. It uses no timer, thread or file, so a simulation on it is repeatable. */
export async function openMemoryStore({ limits = DEFAULT_LIMITS }: Pick<StoreOptions, "limits"> = {}): Promise<Store> {
  return assembleStore(memoryBackend(), settingKeyring(randomKey()), limits.logKeepBytes, 0);
}
