import { Dispatcher } from "../../src/engine/dispatcher.ts";
import { Memory } from "../../src/engine/memory.ts";
import { recover } from "../../src/engine/recover.ts";
import { settle } from "../../src/engine/settle.ts";
import type { Store } from "../../src/model/store.ts";
import { demand, type Ledger, nameOf } from "./ledger.ts";

const sameFields = (a: any, b: any) =>
  b !== undefined &&
  Object.keys(a).every((key) => a[key] === b[key] || JSON.stringify(a[key]) === JSON.stringify(b[key]));

/** After every commit: nothing in memory differs from what has been written. */
export function checkWritten(memory: Memory, ledger: Ledger): void {
  for (const run of memory.runs.values()) {
    demand(
      sameFields(run.record, ledger.runs.get(run.record.key)),
      "memory",
      () => `run ${run.record.key} is not as written`,
    );
    for (const { record } of run.cells()) {
      demand(sameFields(record, ledger.instance(record)), "memory", () => `${nameOf(record)} is not as written`);
    }
  }
}

function picture(memory: Memory): string {
  const runs = [...memory.runs.values()].sort((a, b) => a.record.key - b.record.key);
  const cells = runs.map((run) =>
    run
      .cells()
      .map(({ record }) => `${nameOf(record)} ${record.state} ${record.tryNumber} ${record.token} ${record.dueAt}`),
  );
  const counters = runs.map((run) => [
    run.unfinished,
    run.retries.size,
    run.timeout?.at,
    run.tasks.map(({ own, upstream }) => [own, upstream]),
  ]);
  const slots = [...memory.live.values()].flatMap(({ claims }) =>
    claims.map(({ key }) => `${key} ${memory.gates.used(key)}`),
  );
  return JSON.stringify([cells.map((list) => list.sort()), counters, slots.sort()]);
}

/** For a scheduler at rest: a restart would rebuild the same memory, and would find nothing that it has overlooked. */
export async function checkRebuilt(memory: Memory, store: Store): Promise<void> {
  const options = { ...memory.options, store, random: () => 0 };
  const dispatcher = new Dispatcher(options, () => {});
  for (const [token, sent] of memory.dispatcher.sent) dispatcher.sent.set(token, sent);
  const rebuilt = new Memory(options, memory.scope, dispatcher, await store.lastIds());
  await recover(rebuilt);
  settle(rebuilt);
  const live = (run: { cleanupOver: boolean }) => !run.cleanupOver;
  if (![...memory.runs.values()].every(live)) return;
  const [has, wants] = [picture(memory), picture(rebuilt)];
  demand(has === wants, "memory", () => `it has\n${has}\nand a restart gives\n${wants}`);
}
