import { expect } from "vitest";
import type { InstanceRecord, RunRecord } from "../../src/model/runs.ts";
import type { Store } from "../../src/model/store.ts";
import { decodeValue } from "../../src/model/values.ts";
import { type Entry, INSTANCES_PER_RUN } from "./load.ts";

export interface Evidence {
  store: Store;
  journal: Entry[];
  /** Each instance that the store called a success after some kill. */
  finished: InstanceRecord[];
  /** The runs that commands which exited with 0 made and cleared. */
  triggered: string[];
  cleared: string[];
}

type Named = Pick<Entry, "taskId" | "mapIndex">;
const nameOf = (runId: string | undefined, { taskId, mapIndex }: Named) => `${runId} ${taskId} ${mapIndex}`;

/** The tasks' own account. Gives each instance's last start and last end. */
export function checkJournal(journal: Entry[]) {
  const [started, ended] = [new Map<string, number>(), new Map<string, number>()];
  const used = new Set<string>();
  for (const entry of journal) {
    const { event, runId, tryNumber } = entry;
    const name = nameOf(runId, entry);
    expect(event, `a child of ${name} outlived its try`).not.toBe("outlived");
    if (event === "clear") ended.delete(name);
    if (event === "beat" || event === "end") expect(tryNumber, `two tries of ${name} at once`).toBe(started.get(name));
    if (event === "end") ended.set(name, tryNumber);
    if (event !== "start") continue;
    expect(tryNumber, `a try number of ${name} came twice`).toBeGreaterThan(started.get(name) ?? 0);
    expect(used.has(name), `${name} ran again after its output was used`).toBe(false);
    started.set(name, tryNumber);
    for (const input of entry.saw!) {
      expect(input.tryNumber, `${name} got an output that is not the last`).toBe(ended.get(nameOf(runId, input)));
      used.add(nameOf(runId, input));
    }
  }
  return ended;
}

async function checkRuns({ store, journal, triggered, cleared }: Evidence, runs: RunRecord[]) {
  expect(runs.filter(({ state }) => state !== "success")).toEqual([]);
  const minutes = runs.filter(({ side }) => !side).map(({ logicalDate }) => (logicalDate - Date.UTC(2020, 0)) / 60_000);
  expect(minutes, "each interval has one run").toEqual(minutes.map((_, nth) => nth));
  expect(runs.flatMap(({ side, runId }) => (side ? [runId] : [])).sort()).toEqual(triggered.toSorted());

  const audit = await store.audit.list({ dagId: "load" });
  const clears = audit.filter(({ event }) => event === "clear").map(({ runId }) => runId);
  expect(clears.sort(), "each clear was done once").toEqual(cleared.toSorted());
  for (const runId of cleared) {
    const events = journal.filter((entry) => entry.runId === runId && entry.taskId === "cleared");
    const since = events.slice(events.findLastIndex(({ event }) => event === "clear"));
    expect(since.map(({ event }) => event)).toContain("start");
  }

  const heard = new Set(journal.flatMap(({ event, runId, taskId }) => (event === "callback" ? runId + taskId : [])));
  const due = runs.flatMap(({ runId }) => [`${runId}flaky`, runId + null]);
  expect(due.filter((callback) => !heard.has(callback))).toEqual([]);
}

/** Holds the store and the journal against each other, once all work is done. */
export async function checkEvidence(evidence: Evidence) {
  const { store, journal, finished } = evidence;
  const ended = checkJournal(journal);
  const runs = await store.runs.list({ dagId: "load" });
  await checkRuns(evidence, runs);

  const runIds = new Map(runs.map(({ key, runId }) => [key, runId]));
  const runKeys = [...runIds.keys()];
  const named = (key: Named & { runKey: number }) => nameOf(runIds.get(key.runKey), key);
  const instances = await store.instances.list({ runKeys });
  const outputs = await store.instances.outputs({ runKeys });
  expect(ended.size).toBe(runs.length * INSTANCES_PER_RUN);
  expect(new Map(instances.map((instance) => [named(instance), instance.tryNumber]))).toEqual(ended);
  expect(new Map(outputs.map((output) => [named(output), decodeValue(output.value).tryNumber]))).toEqual(ended);
  for (const instance of finished.filter(({ taskId }) => taskId !== "cleared")) {
    expect(ended.get(named(instance)), `${named(instance)} ran again after its success`).toBe(instance.tryNumber);
  }

  let lostTries = 0;
  for (const instance of instances) {
    const earlier = await store.instances.earlierTries(instance);
    expect(earlier, `the history of ${named(instance)}`).toHaveLength(instance.tryNumber - 1);
    lostTries += earlier.filter(({ report }) => report?.cause?.kind === "lost").length;
    const log = Buffer.from((await store.logs.read(instance, 0, 1000)).bytes).toString();
    expect(log, `the log of ${named(instance)}`).toBe(`${named(instance)} ${instance.tryNumber}\n`);
  }
  return { runs: runs.length, lostTries };
}
