import type { CliCommand } from "./command.ts";

type Load = () => Promise<{ commands: CliCommand[] }>;

interface Entry {
  /** For a word that has subcommands. */
  summary?: string;
  files: Load[];
}

/** Each first word, in the order of the help. Only the files of the word that was typed are loaded. */
export const COMMAND_TABLE: Record<string, Entry> = {
  check: { files: [() => import("./commands/check.ts")] },
  dags: {
    summary: "List, trigger, pause and delete DAGs, and list their runs",
    files: [() => import("./commands/dags.ts"), () => import("./commands/dags-show.ts")],
  },
  pools: { summary: "Limit how many tasks use something at once", files: [() => import("./commands/pools.ts")] },
  worker: { files: [() => import("./commands/worker.ts")] },
  workers: { summary: "See the workers of the bullmq executor", files: [() => import("./commands/workers.ts")] },
};

export async function loadCommands(words = Object.keys(COMMAND_TABLE)): Promise<CliCommand[]> {
  const files = words.flatMap((word) => COMMAND_TABLE[word]?.files ?? []);
  return (await Promise.all(files.map((load) => load()))).flatMap(({ commands }) => commands);
}
