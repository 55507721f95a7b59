import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../errors.ts";
import { parseDate } from "./dates.ts";
import { dayIn } from "./zoned-time.ts";

const BERLIN = "Europe/Berlin";
const times = fc.integer({ min: Date.parse("1900-01-01"), max: Date.parse("9000-01-01") });

test.each([
  ...["2026-03-09", "2026-3-9", "2026/03/09", "2026.03.09", "20260309", "\ufeff 2026-03-09\r\n"],
  ...["9 March 2026", "9th  march, 2026", "09-MAR-2026", "Mar 9, 2026", "Mar. 9 2026", "March\u00a09th, 2026"],
])("%j is the whole day in the zone", (text) => {
  expect(parseDate(text, BERLIN)).toEqual({
    from: Date.parse("2026-03-08T23:00Z"),
    to: Date.parse("2026-03-09T22:59:59.999Z"),
    wholeDay: true,
  });
});

test.each([
  ["2026-03-09 06:00", "2026-03-09T05:00Z"],
  ["2026-03-09T00:00:00", "2026-03-08T23:00Z"],
  ["2026-03-09T06:00:00Z", "2026-03-09T06:00Z"],
  ["2026-03-09 06:00 UTC", "2026-03-09T06:00Z"],
  ["2026-03-09T06:00:00.123456+00:00", "2026-03-09T06:00:00.123Z"],
  ["2026-03-09T06:00:00.5-03:30", "2026-03-09T09:30:00.500Z"],
  ["2026-03-09 06:00:00+02", "2026-03-09T04:00Z"],
  ["20260309T060000+0530", "2026-03-09T00:30Z"],
  ["Mar 9, 2026, 6:30 PM", "2026-03-09T17:30Z"],
  ["9 March 2026 12am", "2026-03-08T23:00Z"],
  [new Date(5), "1970-01-01T00:00:00.005Z"],
])("%j is the instant %s", (input, instant) => {
  expect(parseDate(input, BERLIN)).toEqual({ from: Date.parse(instant), to: Date.parse(instant), wholeDay: false });
});

test.each([
  ["2026-03-29", BERLIN, 23],
  ["2026-10-25", BERLIN, 25],
  ["2026-09-06", "America/Santiago", 23],
  ["2026-11-01", "America/Havana", 25],
])("%s in %s has %i hours", (text, zone, hours) => {
  const { from, to } = parseDate(text, zone);
  expect(to + 1 - from).toBe(hours * 3_600_000);
});

test.each([
  ["03/09/2026", 'is ambiguous. Write the year, the month, then the day: "2026-03-09" or "2026-09-03".'],
  ["13/09/2026", 'then the day: "2026-09-13".'],
  ["13.09.2026 06:00", 'then the day: "2026-09-13".'],
  ["2026-02-29", "the day is 29, and must be from 1 to 28"],
  ["2026-13-01", "the month is 13, and must be from 1 to 12"],
  ["2026-03-09 24:00", "the hour is 24"],
  ["2026-03-09 13:00 pm", "the hour is 13"],
  ["2026-03-09 06:00+25:00", "the offset's hour is 25"],
  ["9 Marhc 2026", 'no month is "marhc"'],
  [new Date(Number.NaN), "an invalid Date"],
  ...["", "03/09/26", "2026-03", "1773014400", "2026-03-09 06:00 EST", "2026-03-09 06-10"].map((text) => [
    text,
    `"${text}" is not a date. Write it as "2026-03-09"`,
  ]),
])("%j is refused: %s", (input, message) => {
  expect(() => parseDate(input, BERLIN)).toThrow(message);
});

test("a day that a zone never had is refused", () => {
  expect(() => parseDate("2011-12-30", "Pacific/Apia")).toThrow("a day that Pacific/Apia skipped");
});

test("an instant reads back from ISO, and lies in the day that it is shown as", () => {
  const zones = fc.constantFrom("UTC", BERLIN, "America/Santiago", "Pacific/Kiritimati");
  fc.assert(
    fc.property(times, zones, (time, zone) => {
      expect(parseDate(new Date(time).toISOString(), zone).from).toBe(time);
      const day = dayIn(time, zone);
      const { from, to } = parseDate(day, zone);
      expect([from - 1, from, to, to + 1].map((edge) => dayIn(edge, zone) === day)).toEqual([false, true, true, false]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a mistyped date gives a real span or a UserError", () => {
  const sound = fc.constantFrom("2026-03-09", "2026-03-09T06:00:00.5+01:00", "Mar 9, 2026 6pm", "03/09/2026");
  const typo = fc.string({ unit: fc.constantFrom(..."0139-/.:+, TZm"), maxLength: 3 });
  fc.assert(
    fc.property(sound, fc.nat(27), fc.nat(2), typo, (text, at, cut, typed) => {
      try {
        const { from, to } = parseDate(text.slice(0, at) + typed + text.slice(at + cut), BERLIN);
        return Number.isSafeInteger(from) && to >= from;
      } catch (error) {
        return error instanceof UserError;
      }
    }),
    { seed: 2, numRuns: 3000 },
  );
});
