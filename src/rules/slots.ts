import type { RunRecord } from "../model/runs.ts";
import type { DagSpec, TaskSpec } from "../model/spec.ts";
import type { RunFilter, Store } from "../model/store.ts";

/** Slots that a try holds while it is live. Claims with one key share a limit. */
export type Claim =
  | { kind: "pool"; key: string; slots: number; pool: string }
  | { kind: "maxActiveTasks" | "maxActiveTisPerDag" | "taskCatchup"; key: string; slots: 1; size: number };

export interface SlotUsage {
  used(key: string): number;
  /** -1 for no limit; undefined for a pool that does not exist. */
  poolSize(name: string): number | undefined;
}

/** `full` passes when a try ends; the others need a person. */
export interface Shortage {
  claim: Claim;
  is: "full" | "no_such_pool" | "pool_too_small";
  size: number;
}

/** The pool comes first. */
export function claimsOf(dag: DagSpec, task: TaskSpec, runKey: number): [Claim, ...Claim[]] {
  const claims: [Claim, ...Claim[]] = [
    { kind: "pool", key: `pool ${task.pool}`, slots: task.poolSlots, pool: task.pool },
  ];
  if (dag.maxActiveTasks !== null) {
    claims.push({ kind: "maxActiveTasks", key: `run ${runKey}`, slots: 1, size: dag.maxActiveTasks });
  }
  if (task.maxActiveTisPerDag !== null) {
    const key = `task ${dag.id} ${task.id}`;
    claims.push({ kind: "maxActiveTisPerDag", key, slots: 1, size: task.maxActiveTisPerDag });
  }
  // Keeps a cleared instance from running beside a later one whose window covers it.
  if (task.taskCatchup && task.mapping === null) {
    claims.push({ kind: "taskCatchup", key: `turn ${dag.id} ${task.id}`, slots: 1, size: 1 });
  }
  return claims;
}

/** The first claim that cannot be met now. Admission and `why` both ask this. */
export function shortageOf(claims: readonly Claim[], usage: SlotUsage): Shortage | undefined {
  for (const claim of claims) {
    const size = claim.kind === "pool" ? usage.poolSize(claim.pool) : claim.size;
    if (size === undefined) return { claim, is: "no_such_pool", size: 0 };
    if (size < 0) continue;
    if (claim.slots > size) return { claim, is: "pool_too_small", size };
    if (usage.used(claim.key) + claim.slots > size) return { claim, is: "full", size };
  }
  return undefined;
}

export function describeShortage({ claim, is, size }: Shortage): string {
  if (claim.kind === "taskCatchup") return "it takes turns with the same task in another run";
  if (claim.kind !== "pool") return `${claim.kind} of ${size} is reached`;
  if (is === "no_such_pool") return `its pool ${claim.pool} does not exist`;
  if (is === "full") return `its pool ${claim.pool} is full`;
  return `it needs ${claim.slots} of the slots of pool ${claim.pool}, which has ${size}`;
}

/** How many runs the schedule may make. With a deadline it makes one that has to wait, so that the wait is alerted on. */
export async function roomFor(
  store: Pick<Store, "runs">,
  { id: dagId, maxActiveRuns, deadlineMs }: DagSpec,
): Promise<number> {
  const lane = { dagId, backfillId: null, unfinished: true };
  const room = maxActiveRuns - (await store.runs.count(lane, maxActiveRuns + 1));
  if (deadlineMs === null) return room;
  if (room >= 0) return room + 1;
  // Runs that were cleared or triggered may fill the queue, and must not silence the alert.
  const own: RunFilter = { dagId, types: ["scheduled", "asset_triggered"] };
  const [last] = await store.runs.list(own, { limit: 1, newestFirst: true });
  return Number(last?.state !== "queued" || last.clearNumber > 0);
}

export function isHeldByPause(run: Pick<RunRecord, "forced">, dag: { paused: boolean }): boolean {
  return dag.paused && !run.forced;
}
