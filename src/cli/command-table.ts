import type { CliCommand } from "./command.ts";

type Load = () => Promise<{ commands: CliCommand[] }>;

interface Entry {
  /** For a word that has subcommands. */
  summary?: string;
  files: Load[];
}

/** Each first word, in the order of the help. Only the files of the word that was typed are loaded. */
export const COMMAND_TABLE: Record<string, Entry> = {
  init: { files: [() => import("./commands/init.ts")] },
  start: { files: [() => import("./commands/start.ts")] },
  run: { files: [() => import("./commands/run.ts")] },
  check: { files: [() => import("./commands/check.ts")] },
  why: { files: [() => import("./commands/why.ts")] },
  dags: {
    summary: "List, trigger, pause and delete DAGs, and list their runs",
    files: [
      () => import("./commands/dags.ts"),
      () => import("./commands/dag-runs.ts"),
      () => import("./commands/dags-show.ts"),
      () => import("./commands/dags-test.ts"),
    ],
  },
  tasks: {
    summary: "Look at task instances and their logs, and clear or mark them",
    files: [
      () => import("./commands/tasks.ts"),
      () => import("./commands/tasks-recover.ts"),
      () => import("./commands/tasks-test.ts"),
      () => import("./commands/tasks-render.ts"),
    ],
  },
  backfill: { summary: "Run a DAG over a range of past dates", files: [() => import("./commands/backfill.ts")] },
  variables: { summary: "Store values that tasks read", files: [() => import("./commands/variables.ts")] },
  connections: { summary: "Store how tasks reach other systems", files: [() => import("./commands/connections.ts")] },
  assets: { summary: "List assets, and post their events", files: [() => import("./commands/assets.ts")] },
  callbacks: { summary: "See the callbacks and alerts that failed", files: [() => import("./commands/callbacks.ts")] },
  audit: { files: [() => import("./commands/audit.ts")] },
  pools: { summary: "Limit how many tasks use something at once", files: [() => import("./commands/pools.ts")] },
  worker: { files: [() => import("./commands/worker.ts")] },
  workers: { summary: "See the workers of the bullmq executor", files: [() => import("./commands/workers.ts")] },
  users: { summary: "Say who may use the web UI and the API", files: [() => import("./commands/users.ts")] },
  tokens: { summary: "Make and revoke tokens for scripts", files: [() => import("./commands/tokens.ts")] },
  db: { summary: "Clean, back up and move the database", files: [() => import("./commands/db.ts")] },
};

export async function loadCommands(words = Object.keys(COMMAND_TABLE)): Promise<CliCommand[]> {
  const files = words.flatMap((word) => COMMAND_TABLE[word]?.files ?? []);
  return (await Promise.all(files.map((load) => load()))).flatMap(({ commands }) => commands);
}
