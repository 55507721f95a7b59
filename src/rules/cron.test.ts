import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../model/errors.ts";
import { checkCron, parseCron } from "./cron.ts";
import { cronTimes } from "./cron-times.ts";

test.each([
  ["60 * * * *", 'cron "60 * * * *": "60" in the minute field is outside 0-59.'],
  ["0 9-24 * * *", '"24" in the hour field is outside 0-23.'],
  ["0 0 0 * *", '"0" in the day of month field is outside 1-31.'],
  ["0 0 1 JAM *", '"JAM" in the month field is outside 1-12 or JAN-DEC.'],
  ["0 0 * * 8", '"8" in the day of week field is outside 0-7 or SUN-SAT.'],
  ["0 0 * * 1#6", '"6" after "#" in the day of week field is outside 1-5.'],
  ["0, * * * *", '"" in the minute field'],
  ["*/0 * * * *", 'the step "0" in the minute field is outside 1-60.'],
  ["*/90 * * * *", 'use every(), as in every("90m")'],
  ["0 0 15W * *", '"15W" in the day of month field'],
  ["0 0 * *", "but it has 4."],
  ["0 0 0 * * *", "but it has 6. For seconds, use every()"],
  ["@dayly", 'Did you mean "@daily"?'],
  ["hourly", 'Did you mean "@hourly"?'],
  ["", "expected five fields"],
  ["0 0 30 2 *", "it can never fire, since month 2 has no day 30."],
  ["0 0 31 4,jun *", "it can never fire"],
])("%j is refused: %s", (expression, message) => {
  expect(() => checkCron(expression)).toThrow(message);
});

test.each([
  [" @Daily\r\n", "0 0 * * *"],
  ["0\t0  ? * 5L", "0 0 * * L5"],
  ["5/20 22-2 * nov-feb *", "5,25,45 0,1,2,22,23 * 1,2,11,12 *"],
  ["0 0 * * SAT-7", "0 0 * * 6,0"],
])("%j means %j", (expression, plain) => {
  expect(parseCron(expression)).toEqual(parseCron(plain));
});

test("a cron that fires once in decades is found", () => {
  const times = cronTimes(parseCron("0 0 * 2 MON#5"), "UTC");
  expect(times(Date.parse("2026-01-01"), 1)).toBe(Date.parse("2044-02-29"));
  expect(times(Date.parse("2026-01-01"), -1)).toBe(Date.parse("2016-02-29"));
});

test("any text is refused with a UserError, or fires", () => {
  const junk = fc.string({ unit: fc.constantFrom(..."0123*/-,L#?", "fri"), minLength: 1, maxLength: 4 });
  const field = fc.oneof({ arbitrary: fc.constantFrom("*", "2"), weight: 3 }, { arbitrary: junk, weight: 1 });
  fc.assert(
    fc.property(fc.array(field, { minLength: 5, maxLength: 5 }), (fields) => {
      try {
        return Number.isSafeInteger(cronTimes(parseCron(fields.join(" ")), "UTC")(0, 1));
      } catch (error) {
        return error instanceof UserError;
      }
    }),
    { seed: 1, numRuns: 2000 },
  );
});
