import { type InstanceRecord, isoTime, newInstance, type RunRecord } from "../src/model/runs.ts";
import type { DagSpec } from "../src/model/spec.ts";
import { emptyChangeSet, type Store } from "../src/model/store.ts";
import { openStore } from "../src/store/open-store.ts";
import { LEADER, run } from "../test/store/records.ts";
import { minute, type Project } from "./project.ts";

const INSTANCES_PER_COMMIT = 50_000;
const NO_TASKS = { success: 0, failed: 0, skipped: 0, upstream_failed: 0, removed: 0, warnings: 0 };

export const runIdOf = (nth: number): string => `scheduled__${isoTime(Date.parse(minute(nth)))}`;
/** In one run of fifty, the last task failed. */
const hasFailed = (nth: number): boolean => nth % 50 === 7;

function finishedRun(key: number, nth: number, version: string, spec: DagSpec): [RunRecord, InstanceRecord[]] {
  const failed = Number(hasFailed(nth));
  const start = Date.parse(minute(nth));
  const due = Date.parse(minute(nth + 1));
  const instances = spec.tasks.map(({ id }, place) => {
    const instance = newInstance(key, id, -1);
    instance.state = place < spec.tasks.length - failed ? "success" : "failed";
    instance.tryNumber = 1;
    instance.queuedAt = instance.startDate = due + place;
    instance.endDate = due + place + 1;
    return instance;
  });
  const record = run(key, {
    dagId: spec.id,
    runId: runIdOf(nth),
    version,
    state: failed ? "failed" : "success",
    totals: { ...NO_TASKS, success: instances.length - failed, failed },
    logicalDate: start,
    intervalEnd: due,
    runAfter: due,
    queuedAt: due,
    startDate: due,
    endDate: due + instances.length,
  });
  return [record, instances];
}

export async function withStore<T>(project: Project, use: (store: Store) => Promise<T>): Promise<T> {
  const store = await openStore({ home: project.env.MILLRACE_HOME as string });
  return use(store).finally(() => store.close());
}

/** Stores finished runs for each DAG's first minutes, in the order of time, with no engine. */
export async function seedHistory(project: Project, runsOf: (dagId: string) => number): Promise<void> {
  await project.cli("dags", "list");
  await withStore(project, async (store) => {
    await store.tryLead(LEADER);
    const listed = await store.catalog.dags();
    let dags = (await Promise.all(listed.map(({ version }) => store.catalog.version(version)))).flatMap((v) => v ?? []);
    let changes = emptyChangeSet();
    for (let nth = 0, key = 0; dags.length > 0; nth++) {
      dags = dags.filter(({ spec }) => nth < runsOf(spec.id));
      for (const { id, spec } of dags) {
        const [record, instances] = finishedRun(++key, nth, id, spec);
        changes.runs.push(record);
        changes.instances.push(...instances);
      }
      if (changes.instances.length < INSTANCES_PER_COMMIT && dags.length > 0) continue;
      await store.commit(changes);
      changes = emptyChangeSet();
    }
  });
}
