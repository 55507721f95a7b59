import type { Plan } from "../api/types.ts";
import { signal } from "../parts/signal.ts";
import { taskKey } from "./rows.ts";

/** By run key, the rows that an open clear or mark dialog would change. Null while there is none. */
export const highlights = signal<Map<number, Set<string>> | null>(null);

export function highlight(plan: Plan | undefined): void {
  const rowsByRun = plan?.runs.map(({ key, instances }) => {
    const rows = instances.flatMap(({ taskId, mapIndex }) => [taskKey(taskId), taskKey(taskId, mapIndex)]);
    return [key, new Set(rows)] as const;
  });
  highlights.set(rowsByRun ? new Map(rowsByRun) : null);
}
