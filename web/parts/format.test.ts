import { expect, test } from "vitest";
import { elapsed, fullTime, relativeTime, runDate } from "./format.ts";

test("a duration never rounds up to a unit that it does not name", () => {
  const samples = [0, 999, 999.6, 1540, 59_960, 252_000, 3_599_700, 11_100_000, 90_000_000];
  expect(samples.map(elapsed)).toEqual(["0ms", "999ms", "1s", "1.5s", "1m", "4m 12s", "1h", "3h 5m", "1d 1h"]);
});

test("dates are those of the zone, and a full time names it", () => {
  const time = Date.parse("2026-03-13T23:00:00Z");
  expect([runDate(time, "Europe/Berlin"), runDate(time, "UTC")]).toEqual(["2026-03-14", "2026-03-13 23:00"]);
  expect(fullTime(time, "America/New_York")).toBe("2026-03-13 19:00:00 EDT");
});

test("relative times go both ways", () => {
  const minutes = [-3000, -90, -5, 0, 0.5, 200];
  expect(minutes.map((m) => relativeTime(m * 60_000, 0))).toEqual([
    "2d ago",
    "1h ago",
    "5m ago",
    "just now",
    "in under 1m",
    "in 3h",
  ]);
});
