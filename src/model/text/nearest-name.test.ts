import { expect, test } from "vitest";
import { didYouMean, nearestName } from "./nearest-name.ts";

test.each([
  ["retires", ["retryDelay", "retries"], "retries"],
  ["lod", ["extract", "load"], "load"],
  ["laod", ["extract", "load"], "load"],
  ["max_active_runs", ["maxActiveTasks", "maxActiveRuns"], "maxActiveRuns"],
  ["none_failed_min_one", ["none_failed", "none_failed_min_one_success"], "none_failed_min_one_success"],
  ["POOL", ["poolSlots", "pool"], "pool"],
  ["publish", ["extract", "load"], undefined],
  ["x", ["a", "b"], undefined],
  ["", ["a"], undefined],
  ["load", [], undefined],
])("%j among %j is %j", (typed, known, nearest) => {
  expect(nearestName(typed, known)).toBe(nearest);
});

test("a huge name gets no suggestion", () => {
  expect(nearestName("x".repeat(1_000_000), ["load"])).toBeUndefined();
});

test("the suggestion is a sentence to append, or nothing", () => {
  expect(didYouMean("laod", new Set(["load"]))).toBe(' Did you mean "load"?');
  expect(didYouMean("publish", ["load"])).toBe("");
});
