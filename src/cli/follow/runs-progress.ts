import type { Work } from "../../app/waiting.ts";
import { backfillProgress, findBackfill } from "../../operations/backfills.ts";
import type { Context } from "../../operations/context.ts";
import { isInteractive, note, showLive } from "../terminal.ts";
import { runLine, stateCounts } from "../wording.ts";
import { progressBar } from "./progress-bar.ts";
import type { Progress } from "./see-through.ts";

const RUNS_PER_LOOK = 1000;
const PLAIN_LINE_EVERY_MS = 5000;

/** A line for each run as it ends. Runs go oldest first, so only the oldest that are open need a look. */
function rangeProgress({ store }: Context, keys: number[]): Progress {
  let open = keys;
  const counts = { success: 0, failed: 0 };
  return async () => {
    const done = new Set<number>();
    for (let first = 0, more = true; more && first < open.length; first += RUNS_PER_LOOK) {
      const page = open.slice(first, first + RUNS_PER_LOOK);
      const ended = await store.runs.list({ keys: page, states: ["success", "failed"] });
      for (const run of ended.filter(({ endDate }) => endDate !== null)) {
        counts[run.state === "success" ? "success" : "failed"]++;
        done.add(run.key);
        note("  ", ...runLine(run));
      }
      more = ended.length > 0;
    }
    open = open.filter((key) => !done.has(key));
    showLive([progressBar(keys.length - open.length, keys.length, `runs  ${stateCounts(counts)}`)]);
  };
}

function barOfBackfill(context: Context, id: number): Progress {
  let last = { at: Number.NEGATIVE_INFINITY, done: 0 };
  return async () => {
    const { runs, passedOver, total } = await backfillProgress(context, await findBackfill(context, id));
    const done = runs.success + runs.failed + passedOver;
    const label = `intervals  ${stateCounts({ ...runs, queued: 0, "left alone": passedOver })}`;
    showLive([progressBar(done, total, label)]);
    const isDue = done === total || performance.now() - last.at >= PLAIN_LINE_EVERY_MS;
    if (isInteractive(process.stderr) || done === last.done || !isDue) return;
    note(`  ${done}/${total} ${label}`);
    last = { at: performance.now(), done };
  };
}

export function runsProgress(context: Context, work: Work): Progress {
  return "keys" in work ? rangeProgress(context, work.keys) : barOfBackfill(context, work.backfillId);
}
