import { randomUUID } from "node:crypto";
import { userInfo } from "node:os";
import { patientLogs } from "../executors/remote/patient-logs.ts";
import type { Command, CommandEnvelope, CommandResult, CommandType } from "../model/commands.ts";
import type { EngineOptions, EngineScope } from "../model/engine.ts";
import { messageOf, UserError } from "../model/errors.ts";
import type { Store } from "../model/store.ts";
import { systemClock } from "../model/time/clock.ts";
import type { Context } from "../operations/context.ts";
import type { ProcessPool } from "../processes/process-pool.ts";
import { openStore } from "../store/open-store.ts";
import { CLIENT_POLL_MS, Host } from "./host.ts";
import { lookUntil } from "./look-until.ts";
import { limitsOf, type Settings } from "./settings.ts";

type CommitListener = NonNullable<EngineOptions["onCommit"]>;

export interface AppOptions {
  /** What this process runs if it comes to host the engine. `commands` if left out. */
  scope?: EngineScope;
  /** Gets what an operator should hear of, such as commits that fail. */
  report?(message: string): void;
}

/** One process's view of an installation. The engine and the process pool are loaded and started when first needed. */
export interface App {
  readonly settings: Settings;
  readonly scope: EngineScope;
  readonly store: Store;
  readonly host: Host;
  /** Why this process's engine cannot commit, or its tasks' logs cannot be stored, while that lasts. */
  readonly trouble: string | null;
  /** For operations. The actor is the system's user if left out. */
  context(actor?: string): Context;
  pool(): Promise<ProcessPool>;
  /** Gives news to the engine, if one is running, without waiting for it. */
  tell(command: Command): Promise<void>;
  /** Hears the commits of this process's engine only. Returns a way to stop. */
  onCommit(listener: CommitListener): () => void;
  report(message: string): void;
  /** Lets this process's tries finish, and frees everything. */
  close(): Promise<void>;
}

function systemUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run as a user without a name.
    return `uid ${process.getuid?.()}`;
  }
}

function envelope(command: Command, actor: string, id: string = randomUUID()): CommandEnvelope {
  return { id, actor, command };
}

export async function openApp(settings: Settings, options: AppOptions = {}): Promise<App> {
  const { scope = "commands", report = () => {} } = options;
  const { home, databaseUrl, secretKey, leaderTimeoutMs } = settings;
  const limits = limitsOf(settings);
  const store = await openStore({ home, databaseUrl, secretKey, leaderTimeoutMs, limits });
  const listeners = new Set<CommitListener>();
  let trouble: string | null = null;
  let logTrouble: string | null = null;
  let pool: Promise<ProcessPool> | undefined;

  const logs = patientLogs(store.logs, (error) => {
    const message = error === null ? null : `Logs wait in memory until they can be stored again: ${messageOf(error)}`;
    if (message !== logTrouble) report(message ?? "Logs are stored again.");
    logTrouble = message;
  });

  const onCommit: App["onCommit"] = (listener) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };

  const host = new Host({
    store,
    scope,
    dagsFolder: settings.dags,
    parallelism: settings.parallelism,
    commits: onCommit,
    startEngine: async () =>
      (await import("./wire-engine.ts")).wireEngine(app, {
        onCommit(changes, transitions) {
          for (const listener of listeners) listener(changes, transitions);
        },
        onTrouble(message) {
          if (message !== trouble) report(message ?? "The store takes commits again.");
          trouble = message;
        },
      }),
  });

  const app: App = {
    settings,
    scope,
    store,
    host,
    onCommit,
    report,
    get trouble() {
      return trouble ?? logTrouble;
    },
    context: (actor = systemUser()) => ({
      store,
      clock: systemClock,
      actor,
      limits,
      env: process.env,
      async send<T extends CommandType>(command: Command<T>, id?: string) {
        const reply = await host.send(envelope(command as Command, actor, id));
        if ("result" in reply) return reply.result as CommandResult<T>;
        const { code, message } = reply.error;
        throw code === "internal" ? new Error(message) : new UserError(message, code);
      },
      checkConf: async ({ bundle, spec }, conf) => (await app.pool()).checkConf(bundle, spec.id, conf),
      async until(holds, signal) {
        const look = async (): Promise<true | undefined> => (await holds()) || undefined;
        await lookUntil(look, { sources: [onCommit], pollMs: CLIENT_POLL_MS, signal });
      },
    }),
    pool() {
      pool ??= import("./wire-pool.ts").then(({ wirePool }) => wirePool(app, { logs }));
      return pool;
    },
    tell: (command) => host.tell(envelope(command, systemUser())),
    async close() {
      await host.retire("drain");
      await (await pool)?.close();
      await logs.close();
      if (logTrouble !== null) report("The logs that were waiting are lost.");
      await store.close();
    },
  };
  return app;
}
