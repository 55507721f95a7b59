import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../errors.ts";
import { formatDuration, parseDuration } from "./duration.ts";

test.each([
  ["250ms", 250],
  ["90s", 90_000],
  ["1h30m", 5_400_000],
  [" 1 hour 30 MINUTES ", 5_400_000],
  ["1.5h", 5_400_000],
  ["2d", 172_800_000],
  ["1w", 604_800_000],
  ["30", 30_000],
  [1.1, 1100],
  [0, 0],
])("%j is %i ms", (duration, ms) => {
  expect(parseDuration(duration)).toBe(ms);
});

test.each<any>([
  "",
  "m",
  "1M",
  "1 month",
  "1h30",
  "-5m",
  "1,5h",
  "01:30",
  -1,
  Number.NaN,
  true,
  null,
  undefined,
  5n,
  {},
])("%s is refused with the forms to use", (duration) => {
  expect(() => parseDuration(duration)).toThrow(/is not a duration\. Write one like "250ms"/);
});

test("an endless duration is refused with the limit", () => {
  expect(() => parseDuration(Infinity)).toThrow("100 years");
  expect(() => parseDuration("99999999d")).toThrow("100 years");
});

test("a formatted duration reads back", () => {
  expect([0, 5_400_000, 86_400_001].map(formatDuration)).toEqual(["0s", "1h30m", "1d1ms"]);
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 3e12 }), (ms) => parseDuration(formatDuration(ms)) === ms),
    { seed: 1, numRuns: 1000 },
  );
});

test("any text gives whole milliseconds or a UserError", () => {
  const text = fc.string({ unit: fc.constantFrom(..."0159. -ehmsdwM"), maxLength: 8 });
  fc.assert(
    fc.property(text, (typed) => {
      try {
        const ms = parseDuration(typed);
        return Number.isSafeInteger(ms) && ms >= 0;
      } catch (error) {
        return error instanceof UserError;
      }
    }),
    { seed: 2, numRuns: 3000 },
  );
});
