import type { DagRecord } from "../model/catalog.ts";
import type { Transition } from "../model/engine.ts";
import type { BackfillRecord } from "../model/records.ts";
import type { InstanceRecord, RunRecord } from "../model/runs.ts";
import { type ChangeSet, emptyChangeSet } from "../model/store.ts";
import type { LiveTry } from "./active-run.ts";

/** What one turn will commit, and what it will then do. A record that changes many times in it is written once. */
export class Turn {
  readonly changes = emptyChangeSet();
  readonly runs = new Set<RunRecord>();
  readonly instances = new Set<InstanceRecord>();
  readonly dags = new Set<DagRecord>();
  readonly backfills = new Set<BackfillRecord>();
  readonly transitions: Transition[] = [];
  readonly starts: LiveTry[] = [];
  readonly adoptions: LiveTry[] = [];
  readonly stops: { token: string; reason: string }[] = [];

  /** Undefined when nothing has changed. */
  seal(): ChangeSet | undefined {
    const { changes } = this;
    changes.runs = [...this.runs];
    changes.instances = [...this.instances];
    changes.dags = [...this.dags];
    changes.backfills = [...this.backfills];
    return changes.instances.length > 0 || Object.values(changes).some((list) => list.length > 0) ? changes : undefined;
  }
}
