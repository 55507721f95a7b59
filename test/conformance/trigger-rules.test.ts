import { expect, test } from "vitest";
import type { TriggerRule } from "../../src/model/states.ts";
import { judge } from "../../src/rules/trigger-rules.ts";
import { recordedCases } from "../support/scenarios.ts";

const ENDS = ["success", "failed", "upstream_failed", "skipped"] as const;
type Upstream = Record<(typeof ENDS)[number] | "running", number>;

const cases: { rule: TriggerRule; upstream: Upstream; verdict: string }[] = recordedCases("trigger-rules.json");
const keyOf = (rule: string, upstream: Upstream) =>
  [rule, ...ENDS.map((end) => upstream[end]), upstream.running].join();
const recorded = new Map(cases.map(({ rule, upstream, verdict }) => [keyOf(rule, upstream), verdict]));

/** Airflow's verdict for each way in which the running upstreams could end. */
function finalVerdicts(rule: string, upstream: Upstream): (string | undefined)[] {
  if (upstream.running === 0) return [recorded.get(keyOf(rule, upstream))];
  return ENDS.flatMap((end) =>
    finalVerdicts(rule, { ...upstream, running: upstream.running - 1, [end]: upstream[end] + 1 }),
  );
}

test("a verdict is Airflow's for all upstreams finished, and comes early only where nothing could change it", () => {
  expect(cases).toHaveLength(1500);
  for (const { rule, upstream } of cases) {
    const [verdict, ...others] = new Set(finalVerdicts(rule, upstream));
    const mayStart = upstream.running === 0 || rule === "always" || rule.startsWith("one_");
    const expected = others.length > 0 || (verdict === "run" && !mayStart) ? "wait" : verdict;
    expect(judge(rule, { ...upstream, unfinished: upstream.running }), keyOf(rule, upstream)).toBe(expected);
  }
});
