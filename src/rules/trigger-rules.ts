import type { TaskState, TriggerRule } from "../model/states.ts";

/** Instances by how they ended. `removed` ones are not counted. */
export interface Counts {
  success: number;
  failed: number;
  upstream_failed: number;
  skipped: number;
  unfinished: number;
}

export type Judgement = "run" | "wait" | "skipped" | "upstream_failed";

export function noCounts(): Counts {
  return { success: 0, failed: 0, upstream_failed: 0, skipped: 0, unfinished: 0 };
}

export function countedAs(state: TaskState): keyof Counts | null {
  if (state === "success" || state === "failed" || state === "upstream_failed" || state === "skipped") return state;
  return state === "removed" ? null : "unfinished";
}

/**
 * Waits until no unfinished upstream could change the answer, so finishing order never matters.
 * It asks only whether each count is zero, which lets a run skip judging when none has crossed that line.
 * A teardown's rule is judged here as `all_done`; `judgeSetups` gives the rest of it.
 */
export function judge(rule: TriggerRule, upstream: Counts): Judgement {
  const succeeded = upstream.success > 0;
  const failed = upstream.failed + upstream.upstream_failed > 0;
  const skipped = upstream.skipped > 0;
  const unfinished = upstream.unfinished > 0;
  if (!(succeeded || failed || skipped || unfinished)) return "run";
  const atLast = (judgement: Judgement): Judgement => (unfinished ? "wait" : judgement);

  switch (rule) {
    case "all_success":
      return failed ? "upstream_failed" : atLast(skipped ? "skipped" : "run");
    case "all_failed":
      return succeeded || skipped ? "skipped" : atLast("run");
    case "all_done":
    case "all_done_setup_success":
      return atLast("run");
    case "all_done_min_one_success":
      return skipped ? "skipped" : atLast(succeeded ? "run" : "upstream_failed");
    case "all_skipped":
      return succeeded || failed ? "skipped" : atLast("run");
    case "one_success":
      return succeeded ? "run" : atLast(failed ? "upstream_failed" : "skipped");
    case "one_failed":
      return failed ? "run" : atLast("skipped");
    case "one_done":
      return succeeded || upstream.failed > 0 ? "run" : atLast("skipped");
    case "none_failed":
      return failed ? "upstream_failed" : atLast("run");
    case "none_failed_min_one_success":
      return failed ? "upstream_failed" : atLast(succeeded ? "run" : "skipped");
    case "none_skipped":
      return skipped ? "skipped" : atLast("run");
    case "always":
      return "run";
  }
}

/** A teardown runs if any of its setups left something to tear down. */
export function judgeSetups(setups: Counts): Judgement {
  return judge("one_success", setups);
}

/** The upstream states that stood in the way of a rule, most telling first. */
export function statesToBlame(rule: TriggerRule, judgement: "skipped" | "upstream_failed"): (keyof Counts)[] {
  if (judgement === "upstream_failed") return ["failed", "upstream_failed"];
  if (rule === "all_failed" || rule === "one_failed") return ["success", "skipped"];
  if (rule === "all_skipped") return ["success", "failed", "upstream_failed"];
  return rule === "one_done" ? ["upstream_failed", "skipped"] : ["skipped"];
}
