import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkTimezone, dayIn, fromWallClock, wallClock } from "./zoned-time.ts";

const HOUR_MS = 3_600_000;
const zones = fc.constantFrom("UTC", "Europe/Berlin", "Australia/Lord_Howe", "America/St_Johns", "Africa/Monrovia");
const times = fc.integer({ min: Date.parse("1880-01-01"), max: Date.parse("2100-01-01") });

test("reads the clock in a zone", () => {
  expect(wallClock(Date.parse("2026-03-08T20:15:30.250Z"), "Asia/Kolkata")).toEqual({
    ...{ year: 2026, month: 3, day: 9, weekday: 1 },
    ...{ hour: 1, minute: 45, second: 30, millisecond: 250, offsetMinutes: 330 },
  });
});

test("the offset changes at the exact millisecond", () => {
  const change = Date.parse("2026-03-08T07:00Z");
  expect([change - 1, change].map((time) => wallClock(time, "America/New_York").offsetMinutes)).toEqual([-300, -240]);
});

test("agrees with Intl, and turns back into the same reading", () => {
  fc.assert(
    fc.property(zones, times, (zone, time) => {
      const clock = wallClock(time, zone);
      const shown = [clock.hour, clock.minute, clock.second].map((part) => String(part).padStart(2, "0")).join(":");
      expect(`${dayIn(time, zone)} ${shown}`).toBe(new Date(time).toLocaleString("sv", { timeZone: zone }));
      expect(wallClock(fromWallClock(clock, zone), zone)).toMatchObject({
        ...clock,
        offsetMinutes: expect.any(Number),
      });
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ["a skipped time moves forward", { year: 2026, month: 3, day: 29, hour: 2, minute: 30 }, "2026-03-29T01:30Z"],
  ["a repeated time is the first", { year: 2026, month: 10, day: 25, hour: 2, minute: 30 }, "2026-10-25T00:30Z"],
  ["a field carries over", { year: 2026, month: 12, day: 32 }, "2026-12-31T23:00Z"],
])("%s", (_, fields, instant) => {
  expect(fromWallClock(fields, "Europe/Berlin")).toBe(Date.parse(instant));
});

test("100,000 hours ask Intl a few thousand times at most, and UTC never does", () => {
  const format = vi.spyOn(Intl.DateTimeFormat.prototype as any, "format", "get");
  onTestFinished(() => format.mockRestore());
  dayIn(0, "UTC");
  expect(format).not.toHaveBeenCalled();
  for (let hour = 0; hour < 100_000; hour++) dayIn(Date.UTC(2015, 0) + hour * HOUR_MS, "Europe/Paris");
  expect(format.mock.calls.length).toBeGreaterThan(0);
  expect(format.mock.calls.length).toBeLessThan(2000);
});

test.each([
  ["Europe/Berln", "Europe/Berlin"],
  ["Berlin", "Europe/Berlin"],
  ["US/New York", "America/New_York"],
  ["UTX", "UTC"],
])("the unknown zone %s suggests %s", (typed, zone) => {
  expect(() => checkTimezone(typed)).toThrow(new RegExp(`^unknown timezone "${typed}".* Did you mean "${zone}"\\?$`));
  expect(() => checkTimezone(zone)).not.toThrow();
});
