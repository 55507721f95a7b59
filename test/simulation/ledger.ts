import type { CallbackRecord } from "../../src/model/callbacks.ts";
import type { Command } from "../../src/model/commands.ts";
import type { BackfillRecord } from "../../src/model/records.ts";
import type { InstanceKey, InstanceRecord, RunRecord } from "../../src/model/runs.ts";
import type { DagSpec, TaskSpec } from "../../src/model/spec.ts";
import type { ChangeSet } from "../../src/model/store.ts";

export const nameOf = ({ runKey, taskId, mapIndex }: InstanceKey) => `${runKey}/${taskId}/${mapIndex}`;

/** A broken promise. Its `checker` is how a test knows that the right one noticed. */
export function demand(holds: unknown, checker: string, what: () => string): asserts holds {
  if (!holds) throw Object.assign(new Error(`${checker}: ${what()}`), { checker });
}

/** The simulation's own account of what has been committed. It shares no code with the engine or the store. */
export class Ledger {
  readonly specs = new Map<string, DagSpec>();
  readonly commands = new Map<string, Command>();
  readonly answered = new Set<string>();
  readonly runs = new Map<number, RunRecord>();
  readonly instances = new Map<number, Map<string, InstanceRecord>>();
  readonly callbacks = new Map<number, CallbackRecord>();
  readonly backfills = new Map<number, BackfillRecord>();
  readonly pools = new Map<string, number>([["default_pool", -1]]);
  readonly paused = new Map<string, boolean>();
  readonly deletedDates = new Set<number>();
  /** Each try's task as it was when the try started, by token. */
  readonly startedAs = new Map<string, TaskSpec>();
  lastAssetEvent = 0;

  runsOf(dagId: string): RunRecord[] {
    return [...this.runs.values()].filter((run) => run.dagId === dagId).sort((a, b) => a.logicalDate - b.logicalDate);
  }

  instance = (key: InstanceKey) => this.instances.get(key.runKey)?.get(nameOf(key));
  specOf = (runKey: number) => this.specs.get(this.runs.get(runKey)!.version)!;
  taskOf = ({ runKey, taskId }: InstanceKey) => this.specOf(runKey).tasks.find(({ id }) => id === taskId);

  /** Leaves out those that are `removed`. */
  instancesOf(runKey: number, taskId?: string): InstanceRecord[] {
    const all = [...(this.instances.get(runKey)?.values() ?? [])];
    return all.filter(
      (instance) => instance.state !== "removed" && (taskId === undefined || instance.taskId === taskId),
    );
  }

  apply(changes: ChangeSet): void {
    for (const key of changes.removedRuns) {
      this.deletedDates.add(this.runs.get(key)!.logicalDate);
      this.runs.delete(key);
      this.instances.delete(key);
      for (const { id, runKey } of this.callbacks.values()) if (runKey === key) this.callbacks.delete(id);
    }
    for (const key of changes.removedInstances) this.instances.get(key.runKey)?.delete(nameOf(key));
    for (const name of changes.removedPools) this.pools.delete(name);
    // The engine replaces the objects inside a record and never changes them, so a shallow copy is a snapshot.
    for (const run of changes.runs) this.runs.set(run.key, { ...run });
    for (const instance of changes.instances) {
      const ofRun = this.instances.get(instance.runKey) ?? new Map();
      this.instances.set(instance.runKey, ofRun.set(nameOf(instance), { ...instance }));
    }
    for (const callback of changes.callbacks) this.callbacks.set(callback.id, { ...callback });
    for (const backfill of changes.backfills) this.backfills.set(backfill.id, { ...backfill });
    for (const { name, slots } of changes.pools) this.pools.set(name, slots);
    for (const { dagId, paused } of changes.dags) this.paused.set(dagId, paused);
    for (const { id } of changes.replies) this.answered.add(id);
    for (const { id } of changes.assetEvents) this.lastAssetEvent = id;
  }
}
