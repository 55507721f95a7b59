import type { Inquiry } from "./inquiry.ts";
import type { SampleCell } from "./run-sample.ts";

const MOST_LATER_RUNS = 500;

/** For a failed task with `taskCatchup`: the words that say which later run covered its interval, if one did. */
export async function caughtUp({ store }: Inquiry, { task: { node, run } }: SampleCell): Promise<string> {
  const { dagId, side, logicalDate, intervalStart } = run.record;
  if (!node.spec.taskCatchup || node.mapping !== null || side) return "";
  const later = await store.runs.list({ dagId, side: false, from: logicalDate + 1 }, { limit: MOST_LATER_RUNS });
  const runKeys = later.map(({ key }) => key);
  const successes = await store.instances.list({ runKeys, taskIds: [node.spec.id], states: ["success"] });
  const cover = successes.find(({ report }) => report?.window !== undefined && report.window.start <= intervalStart);
  const by = later.find(({ key }) => key === cover?.runKey);
  return by === undefined ? "" : `\nIt has caught up since: its try in ${by.runId} covered this interval.`;
}
