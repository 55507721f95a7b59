import { randomUUID } from "node:crypto";
import type { InstanceRecord } from "../../src/model/runs.ts";
import { emptyChangeSet, type Store } from "../../src/model/store.ts";
import { instance, run } from "../../test/store/records.ts";

const SHAPES = [
  { name: "chain", tasksPerRun: 1000, perCommit: 1, tasks: 3000 },
  { name: "fan", tasksPerRun: 5000, perCommit: 8, tasks: 20_000 },
  { name: "fan", tasksPerRun: 5000, perCommit: 32, tasks: 40_000 },
  { name: "runs", tasksPerRun: 1, perCommit: 32, tasks: 16_000 },
];

/** Writes what the engine would: each instance when its run is made, when it is queued, and with its output. */
async function play(store: Store, { tasksPerRun, perCommit, tasks }: (typeof SHAPES)[number]): Promise<void> {
  let key = (await store.lastIds()).run;
  let waiting: InstanceRecord[] = [];
  let live: InstanceRecord[] = [];
  for (let done = 0; done < tasks; ) {
    const changes = emptyChangeSet();
    const now = Date.now();
    for (const task of live) {
      changes.instances.push({ ...task, state: "success", token: null, startDate: now, endDate: now });
      changes.outputs.push({ runKey: task.runKey, taskId: task.taskId, mapIndex: -1, value: '{"rows":12345}' });
      if (++done % tasksPerRun === 0) changes.runs.push(run(task.runKey));
    }
    while (waiting.length < perCommit) {
      changes.runs.push(run(++key, { state: "running" }));
      const made = Array.from({ length: tasksPerRun }, (_, index) => instance(key, `task_${index}`));
      if (tasksPerRun > 1) changes.instances.push(...made);
      waiting = waiting.concat(made);
    }
    live = waiting.splice(0, perCommit);
    for (const task of live) Object.assign(task, { state: "queued", tryNumber: 1, token: randomUUID(), queuedAt: now });
    changes.instances.push(...live);
    await store.commit(changes);
  }
}

export async function measureCommits(store: Store): Promise<object[]> {
  const rows: object[] = [];
  for (const shape of SHAPES) {
    const [started, cpuBefore] = [performance.now(), process.cpuUsage()];
    await play(store, shape);
    const [ms, { user, system }] = [performance.now() - started, process.cpuUsage(cpuBefore)];
    rows.push({
      shape: shape.name,
      "tasks per commit": shape.perCommit,
      "tasks/s": Math.round((shape.tasks / ms) * 1000),
      "user µs per task": Math.round(user / shape.tasks),
      "system µs per task": Math.round(system / shape.tasks),
    });
  }
  return rows;
}
