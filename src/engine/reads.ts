import { feedBackfill } from "./backfills.ts";
import { expand } from "./expansion.ts";
import type { Lane } from "./lane.ts";
import type { Memory } from "./memory.ts";
import { readPast } from "./past.ts";
import { refill } from "./queued-runs.ts";
import { scheduleDag } from "./schedule.ts";

/** Of each kind, so that results are never kept waiting for long. */
const READS_PER_TURN = 64;

function take<T>(wanted: Set<T>, mayGo: (item: T) => boolean = () => true): T[] {
  const taken: T[] = [];
  for (const item of wanted) {
    if (!mayGo(item)) continue;
    wanted.delete(item);
    if (taken.push(item) === READS_PER_TURN) break;
  }
  return taken;
}

/** Does the work that needs the store's word. It comes first in a turn, while the store has all that memory has. */
export async function doReads(memory: Memory): Promise<void> {
  const asking = take(memory.pastToRead).filter(({ run }) => memory.holds(run));
  await Promise.all(asking.map((task) => readPast(memory, task)));
  for (const task of take(memory.listsToRead)) if (memory.holds(task.run)) await expand(memory, task);

  // These make or move runs, which a second read for the same DAG would not see. So each DAG gets one in a turn.
  const served = new Set<string>();
  const serve = (dagId: string): boolean => !served.has(dagId) && Boolean(served.add(dagId));
  const lanes = (wanted: Set<Lane>): Lane[] =>
    take(wanted, ({ dag }) => serve(dag.record.dagId)).filter(({ dag }) => memory.dags.get(dag.record.dagId) === dag);
  for (const dagId of take(memory.dagsToSchedule, serve)) await scheduleDag(memory, dagId);
  for (const lane of lanes(memory.lanesToRefill)) await refill(memory, lane);
  for (const lane of lanes(memory.backfillsToFeed)) await feedBackfill(memory, lane);
}
