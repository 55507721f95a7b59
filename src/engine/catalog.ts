import type { DagVersion } from "../model/catalog.ts";
import { invariant, UserError } from "../model/errors.ts";
import { type DagEntry, Lane } from "./lane.ts";
import type { Memory } from "./memory.ts";

export async function readVersion(memory: Memory, id: string): Promise<DagVersion> {
  const version = await memory.store.catalog.version(id);
  invariant(version, `version ${id} is stored`);
  return version;
}

/** A DAG with its newest code, read afresh since the loader may be in another process. */
export async function readDag(memory: Memory, dagId: string): Promise<[DagEntry, DagVersion] | undefined> {
  const record = await memory.store.catalog.dag(dagId);
  if (record === undefined) return undefined;
  const version = await readVersion(memory, record.version);
  const dag: DagEntry = memory.dags.get(dagId) ?? {
    record,
    maxActiveRuns: 0,
    lanes: new Map(),
    lookingBack: new Set(),
    nextTick: undefined,
    scheduledVersion: undefined,
    overdue: false,
  };
  memory.dags.set(dagId, dag);
  dag.record.version = record.version;
  dag.record.stale = record.stale;
  if (dag.maxActiveRuns !== version.spec.maxActiveRuns)
    for (const lane of dag.lanes.values()) memory.stirredLanes.add(lane);
  dag.maxActiveRuns = version.spec.maxActiveRuns;
  return [dag, version];
}

export async function requireDag(memory: Memory, dagId: string): Promise<[DagEntry, DagVersion]> {
  const found = await readDag(memory, dagId);
  if (found === undefined) throw new UserError(`There is no DAG ${JSON.stringify(dagId)}.`, "not_found");
  return found;
}

export async function laneOf(memory: Memory, of: { dagId: string; backfillId: number | null }): Promise<Lane> {
  const { dagId, backfillId } = of;
  const dag = memory.dags.get(dagId) ?? (await requireDag(memory, dagId))[0];
  let lane = dag.lanes.get(backfillId);
  if (lane === undefined) {
    const [backfill = null] = backfillId === null ? [] : await memory.store.backfills.list({ id: backfillId });
    lane = new Lane(dag, backfill);
    dag.lanes.set(backfillId, lane);
  }
  return lane;
}

/** Catches up with what the loader has stored: listeners, and DAGs whose code is not what the engine last saw. */
export async function readCatalog(memory: Memory): Promise<void> {
  const files = await memory.store.catalog.files();
  memory.listeners.clear();
  for (const { bundle, listeners } of files) {
    if (bundle === null) continue;
    for (const [index, events] of listeners.entries()) {
      for (const event of events)
        memory.listeners.set(event, [...(memory.listeners.get(event) ?? []), { bundle, index }]);
    }
  }
  if (memory.scope.kind !== "all") return;
  for (const { dagId, version, stale } of await memory.store.catalog.dags()) {
    if (memory.dags.get(dagId)?.scheduledVersion !== (stale ? null : version)) memory.dagsToSchedule.add(dagId);
  }
}
