import { DEFAULT_POOL } from "../model/defaults.ts";
import { UserError } from "../model/errors.ts";
import type { PoolRecord } from "../model/records.ts";
import type { TaskSpec } from "../model/spec.ts";
import { LIVE_STATES } from "../model/states.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import type { Context } from "./context.ts";
import { versionOf } from "./dags.ts";
import { startedRuns } from "./runs.ts";

/** Slots held by tries that are running, held by those on their way to a process, and wanted by tasks that wait. */
export interface PoolUsage extends PoolRecord {
  running: number;
  queued: number;
  scheduled: number;
}

export async function listPools(context: Context): Promise<PoolUsage[]> {
  const { store } = context;
  const pools = new Map(
    (await store.pools()).map((pool) => [pool.name, { ...pool, running: 0, queued: 0, scheduled: 0 }]),
  );
  const runs = await startedRuns(context);
  for (const version of new Set(runs.map((run) => run.version))) {
    const tasks = new Map<string, TaskSpec>(
      (await versionOf(context, version)).spec.tasks.map((task) => [task.id, task]),
    );
    const runKeys = runs.filter((run) => run.version === version).map(({ key }) => key);
    for (const { taskId, state } of await store.instances.list({ runKeys, states: ["scheduled", ...LIVE_STATES] })) {
      const task = tasks.get(taskId);
      const pool = task && pools.get(task.pool);
      if (pool) pool[state === "scheduled" || state === "queued" ? state : "running"] += task.poolSlots;
    }
  }
  return [...pools.values()];
}

export function openSlots({ slots, running, queued }: PoolUsage): number {
  return slots === -1 ? Number.POSITIVE_INFINITY : Math.max(0, slots - running - queued);
}

export async function findPool(context: Context, name: string): Promise<PoolUsage> {
  const pools = await listPools(context);
  const pool = pools.find((other) => other.name === name);
  if (pool !== undefined) return pool;
  const known = pools.map((other) => other.name);
  throw new UserError(`There is no pool ${JSON.stringify(name)}.${didYouMean(name, known)}`, "not_found");
}

/** Makes or replaces them, all or none. */
export async function setPools(context: Context, pools: PoolRecord[]): Promise<void> {
  for (const { name, slots } of pools) {
    if (!/^\P{Cc}{1,256}$/u.test(name)) {
      throw new UserError(`${JSON.stringify(name)} cannot be a pool's name. Use 1 to 256 printable characters.`);
    }
    if (!Number.isInteger(slots) || slots < -1 || slots >= 2 ** 31) {
      throw new UserError(`Pool "${name}" cannot have ${slots} slots. Give a whole number, or -1 for no limit.`);
    }
  }
  await context.send({ type: "set_pools", pools });
}

export async function deletePool(context: Context, name: string): Promise<void> {
  if (name === DEFAULT_POOL) throw new UserError(`"${DEFAULT_POOL}" cannot be deleted, but its slots can be set.`);
  await findPool(context, name);
  await context.send({ type: "delete_pool", name });
}
