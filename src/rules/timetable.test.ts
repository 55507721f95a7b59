import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { ScheduleSpec } from "../model/spec.ts";
import { wallClock } from "../model/time/zoned-time.ts";
import type { Tick, Timetable } from "../model/timetable.ts";
import { timetableOf } from "./timetable.ts";

const MINUTE_MS = 60_000;
const HOUR_MS = 3_600_000;
const at = Date.parse;
const cron = (expression): ScheduleSpec => ({ kind: "cron", expression });
const trigger = (expression): ScheduleSpec => ({ kind: "cron_trigger", expression });
const tick = (start, end = start): Tick => ({ start: at(start), end: at(end), runAfter: at(end) });
const timetable = (schedule: ScheduleSpec, options = {}) =>
  timetableOf({ schedule, timezone: "UTC", startDate: null, endDate: null, catchup: false, ...options });

function firstRuns(table: Timetable, count: number, now = 0): Tick[] {
  const runs: Tick[] = [];
  for (let run = table.next(null, now); run !== null && runs.length < count; run = table.next(run, now)) runs.push(run);
  return runs;
}

function expectSeamless(runs: Tick[]) {
  expect(runs.filter((run) => run.end <= run.start)).toEqual([]);
  expect(runs.slice(1).map((run) => run.start)).toEqual(runs.slice(0, -1).map((run) => run.end));
}

describe("Airflow's recordings", () => {
  const file = new URL("../../test/fixtures/airflow/timetables.json", import.meta.url);
  const cases: any[] = JSON.parse(readFileSync(file, "utf8")).cases;
  const schedules = {
    cron_interval: cron,
    cron_trigger: trigger,
    delta: (seconds) => ({ kind: "every", everyMs: seconds * 1000 }),
  };
  const tableOf = ({ kind, schedule, timezone, catchup, start_date, end_date }) =>
    timetable(schedules[kind](schedule), {
      timezone,
      catchup,
      startDate: at(start_date),
      endDate: end_date ? at(end_date) : null,
    });
  const recordedRuns = ({ runs }) => runs.map((run) => ({ ...tick(run.start, run.end), runAfter: at(run.run_after) }));

  test.each(cases.filter((one) => !one.suspect))("$kind $schedule in $timezone from $start_date", (recorded) => {
    const table = tableOf(recorded);
    const runs = recordedRuns(recorded);
    expect(firstRuns(table, 8, at(recorded.now))).toEqual(runs);
    if (runs.length > 0) expect([...table.between(runs[0].start, runs.at(-1).start)]).toEqual(runs);
  });

  test.each(cases.filter((one) => one.suspect))("$kind $schedule in $timezone, without: $suspect", (recorded) => {
    const runs = firstRuns(tableOf(recorded), 8, at(recorded.now));
    const starts = runs.map((run) => run.start);
    expect(new Set(starts).size).toBe(8);
    expect(runs.slice(0, 3)).toEqual(recordedRuns(recorded).slice(0, 3));
    if (recorded.kind === "cron_interval") expectSeamless(runs);
    const minutes = recorded.schedule.split(" ")[0].split(",").map(Number);
    for (const start of starts) expect(minutes).toContain(wallClock(start, recorded.timezone).minute);
  });
});

describe("daylight saving", () => {
  const quarters = Array.from({ length: 17 * 4 }, (_, index) => 6 * 60 + index * 15);
  test.each([
    ["0 7,8 * * *", "US/Pacific", "2020-03-07T00:00-08:00", [7 * 60, 8 * 60]],
    ["20 */4 * * *", "US/Pacific", "2023-03-11T00:00-08:00", [0, 4, 8, 12, 16, 20].map((hour) => hour * 60 + 20)],
    ["*/15 6-22 * * *", "Europe/Brussels", "2023-10-28T00:00+02:00", quarters],
  ])("%s in %s keeps its wall times", (expression, timezone, start, minutesOfDay) => {
    const table = timetable(cron(expression), { timezone, startDate: at(start), catchup: true });
    const runs = firstRuns(table, 3 * minutesOfDay.length);
    expectSeamless(runs);
    const shown = runs.map((run) => wallClock(run.start, timezone)).map(({ hour, minute }) => hour * 60 + minute);
    expect(shown).toEqual([...minutesOfDay, ...minutesOfDay, ...minutesOfDay]);
  });
});

test.each([
  ["2026-03-29", ["2026-03-29T03:30+02:00", "2026-03-30T02:30+02:00"]],
  ["2026-10-25", ["2026-10-25T02:30+01:00", "2026-10-26T02:30+01:00"]],
])("a fixed hour fires once on %s, when clocks change", (day, times) => {
  const table = timetable(trigger("30 2 * * *"), { timezone: "Europe/Berlin", startDate: at(day), catchup: true });
  expect(firstRuns(table, 2).map((run) => run.start)).toEqual(times.map((time) => at(time)));
});

test.each([
  [true, "2026-03-09T00:20Z"],
  [false, "2026-03-09T01:00Z"],
])("every counts from startDate with catchup (%s), and from the epoch without", (catchup, start) => {
  const table = timetable({ kind: "every", everyMs: HOUR_MS }, { startDate: at("2026-03-09T00:20Z"), catchup });
  expect(table.next(null, 0)!.start).toBe(at(start));
});

describe("without catchup", () => {
  test.each<[ScheduleSpec, Tick]>([
    [cron("* * * * *"), tick("2026-03-09T10:04Z", "2026-03-09T10:05Z")],
    [{ kind: "every", everyMs: MINUTE_MS }, tick("2026-03-09T10:04Z", "2026-03-09T10:05Z")],
    [trigger("* * * * *"), tick("2026-03-09T10:05Z")],
  ])("five paused minutes of %j leave one run, the latest", (schedule, latest) => {
    const table = timetable(schedule);
    const now = at("2026-03-09T10:05:30Z");
    expect(table.next(table.next(null, now - 5 * MINUTE_MS), now)).toEqual(latest);
    expect(table.next(latest, now)!.runAfter).toBe(at("2026-03-09T10:06Z"));
  });

  test("a clock set back repeats nothing", () => {
    const next = timetable(cron("@daily")).next(tick("2026-03-09", "2026-03-10"), at("2026-03-01"));
    expect(next).toEqual(tick("2026-03-10", "2026-03-11"));
  });
});

describe("an edited schedule", () => {
  const lastHour = tick("2026-03-09T09:00Z", "2026-03-09T10:00Z");
  const sinceJanuary = { startDate: at("2026-01-01"), catchup: true };

  test.each([sinceJanuary, {}])("joins up with the last interval, with %j", (options) => {
    const table = timetable(cron("@daily"), options);
    const rest = table.next(lastHour, at("2026-03-10T05:00Z"));
    expect(rest).toEqual(tick("2026-03-09T10:00Z", "2026-03-10"));
    expect(table.next(rest, at("2026-03-10T05:00Z"))).toEqual(tick("2026-03-10", "2026-03-11"));
  });

  test("does not flood when it gets finer", () => {
    const next = timetable(cron("* * * * *")).next(tick("2026-03-08", "2026-03-09"), at("2026-03-09T15:00Z"));
    expect(next).toEqual(tick("2026-03-09T14:59Z", "2026-03-09T15:00Z"));
  });

  test("does not use a logical date again, or fire twice at one time", () => {
    const now = at("2026-03-09T10:30Z");
    expect(timetable(cron("@hourly")).next(tick("2026-03-09T10:00Z"), now)!.start).toBe(at("2026-03-09T11:00Z"));
    expect(timetable(trigger("@hourly")).next(lastHour, now)).toEqual(tick("2026-03-09T11:00Z"));
  });

  test("honours a startDate that moved later", () => {
    const table = timetable(cron("@daily"), { startDate: at("2026-04-01T05:00Z"), catchup: true });
    expect(table.next(lastHour, at("2026-05-01"))).toEqual(tick("2026-04-02", "2026-04-03"));
  });
});

test("between keeps to the DAG's dates, and is lazy", () => {
  const bounded = timetable(cron("@daily"), { startDate: at("2026-03-09"), endDate: at("2026-03-10T12:00Z") });
  const runs = [tick("2026-03-09", "2026-03-10"), tick("2026-03-10", "2026-03-11")];
  expect([...bounded.between(-Infinity, Infinity)]).toEqual(runs);
  expect([...bounded.between(-Infinity, Infinity, "backwards")]).toEqual(runs.toReversed());
  const [first] = timetable(cron("* * * * *")).between(0, Infinity);
  expect(first).toEqual({ start: 0, end: MINUTE_MS, runAfter: MINUTE_MS });
});

test("@once runs once, at its startDate or else now", () => {
  const dated = timetable({ kind: "once" }, { startDate: at("2026-03-09") });
  expect(firstRuns(dated, 8, at("2026-06-01"))).toEqual([tick("2026-03-09")]);
  expect([...dated.between(0, Infinity)]).toEqual([tick("2026-03-09")]);
  expect([...dated.between(0, at("2026-03-08"))]).toEqual([]);
  expect(firstRuns(timetable({ kind: "once" }), 8, at("2026-06-01"))).toEqual([tick("2026-06-01")]);
});

test.each<ScheduleSpec>([{ kind: "manual" }, { kind: "assets", condition: { asset: "a" } }])(
  "$kind has no times",
  (schedule) => {
    const table = timetable(schedule, { startDate: 0, catchup: true });
    expect(table.next(null, at("2026-03-09"))).toBeNull();
    expect([...table.between(0, Infinity)]).toEqual([]);
    expect([table.at(at("2026-03-09")), table.latest(at("2026-03-09"))]).toEqual(Array(2).fill(tick("2026-03-09")));
  },
);

describe("random schedules, around clock changes", () => {
  const mostlyAny = (...texts) => fc.oneof({ arbitrary: fc.constant("*"), weight: 4 }, fc.constantFrom(...texts));
  const list = (max) => fc.uniqueArray(fc.nat(max), { minLength: 1, maxLength: 3 }).map(String);
  const crons = fc
    .tuple(
      fc.oneof(list(59), fc.constantFrom("0", "*/7", "*/30", "5/20")),
      fc.oneof(list(3), list(23), fc.constantFrom("*", "*/2", "22-3")),
      mostlyAny("L", "1,15", "*/2", "29"),
      mostlyAny("2", "3,4,10", "*/3"),
      mostlyAny("0", "1-5", "SUN#1", "L0"),
    )
    .map((fields) => fields.join(" "));
  const schedules = fc.oneof(
    { arbitrary: crons.map(cron), weight: 4 },
    fc.integer({ min: 1, max: 200 * HOUR_MS }).map((everyMs): ScheduleSpec => ({ kind: "every", everyMs })),
  );
  const changes = fc.constantFrom(
    ["UTC", "2028-02-29T00:00Z"],
    ["Europe/Berlin", "2026-03-29T01:00Z"],
    ["Europe/Berlin", "2026-10-25T01:00Z"],
    ["America/Santiago", "2026-04-05T03:00Z"],
    ["America/Santiago", "2026-09-06T04:00Z"],
    ["Australia/Lord_Howe", "2026-04-04T15:00Z"],
    ["Australia/Lord_Howe", "2026-10-03T15:30Z"],
    ["Antarctica/Troll", "2026-03-29T01:00Z"],
    ["Antarctica/Troll", "2026-10-25T01:00Z"],
    ["Pacific/Apia", "2011-12-30T10:00Z"],
  );
  const anywhere = fc.tuple(
    fc.constantFrom(...Intl.supportedValuesOf("timeZone")),
    fc.date({ min: new Date("1970-01-01"), max: new Date("2040-01-01"), noInvalidDate: true }).map((d) => d.toJSON()),
  );
  const settings = fc
    .tuple(fc.oneof({ arbitrary: changes, weight: 4 }, anywhere), fc.nat(5 * HOUR_MS))
    .map(([[timezone, change], leadMs]) => ({ timezone, startDate: at(change) - leadMs, catchup: true }));

  test("leave no gap, overlap or stall, and every way of asking agrees", () => {
    fc.assert(
      fc.property(schedules, settings, fc.nat(), (schedule, options, offset) => {
        const table = timetable(schedule, options);
        const runs = firstRuns(table, 20);
        expect(runs).toHaveLength(20);
        expectSeamless(runs);
        expect(table.at(runs[0].start - 1).start).toBeLessThan(options.startDate);
        expect([...table.between(-Infinity, runs[19].start)]).toEqual(runs);
        expect([...table.between(options.startDate, runs[19].end - 1, "backwards")]).toEqual(runs.toReversed());
        for (const inside of [(run) => run.start, (run) => run.start + (offset % (run.end - run.start))]) {
          expect(runs.map((run) => table.at(inside(run)))).toEqual(runs);
          expect(runs.slice(1).map((run) => table.latest(inside(run)))).toEqual(runs.slice(0, -1));
        }
        if (schedule.kind !== "cron") return;
        const triggered = firstRuns(timetable(trigger(schedule.expression), options), 20);
        expect(triggered.map((run) => run.runAfter)).toEqual(runs.map((run) => run.start));
      }),
      { seed: 1, numRuns: 1000 },
    );
  });

  test("an edit goes on from the last interval, and without catchup leaves one run due at most", () => {
    fc.assert(
      fc.property(schedules, schedules, settings, fc.nat(500 * HOUR_MS), (before, after, options, downMs) => {
        const last = timetable(before, options).next(null, 0)!;
        const now = last.end + downMs;
        expectSeamless([last, timetable(after, options).next(last, now)!]);
        const table = timetable(after, { ...options, catchup: false });
        const next = table.next(last, now)!;
        expect(next.start).toBeGreaterThanOrEqual(last.end);
        expect(table.next(next, now)!.runAfter).toBeGreaterThan(now);
      }),
      { seed: 2, numRuns: 500 },
    );
  });
});
