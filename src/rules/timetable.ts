import type { DagSpec } from "../model/spec.ts";
import type { Interval, Tick, Timetable } from "../model/timetable.ts";
import { parseCron } from "./cron.ts";
import { cronTimes, type Times } from "./cron-times.ts";

type TimetableSpec = Pick<DagSpec, "schedule" | "timezone" | "startDate" | "endDate" | "catchup">;

/** Where an open-ended range stops: the years that have four digits. */
const FIRST_TIME = Date.parse("0001-01-01T00:00:00Z");
const LAST_TIME = Date.parse("9999-12-31T23:59:59.999Z");

const interval = (start: number, end: number): Tick => ({ start, end, runAfter: end });
const instant = (time: number): Tick => interval(time, time);

/** The runs whose logical dates are `times`, cut to the DAG's dates. */
function walk(times: Times, spec: TimetableSpec, shape: "intervals" | "instants"): Timetable["between"] {
  return function* between(from, to, order = "forwards") {
    const first = Math.max(from, spec.startDate ?? FIRST_TIME);
    const last = Math.min(to, spec.endDate ?? LAST_TIME);
    if (first > last) return;
    const tick = shape === "intervals" ? interval : instant;
    if (order === "forwards") {
      for (let start = times(first, 1); start <= last; ) {
        const end = times(start + 1, 1);
        yield tick(start, end);
        start = end;
      }
    } else {
      let end = times(last + 1, 1);
      for (let start = times(last, -1); start >= first; start = times(start - 1, -1)) {
        yield tick(start, end);
        end = start;
      }
    }
  };
}

const unlessEnded = (tick: Tick, { endDate }: TimetableSpec): Tick | null =>
  tick.start > (endDate ?? LAST_TIME) ? null : tick;

/** With no run and no `startDate` there is nothing to catch up from. */
const skipsToLatest = (spec: TimetableSpec, last: Interval | null): boolean =>
  !spec.catchup || (last === null && spec.startDate === null);

/** A run for each stretch between two neighbouring times, due at its end. */
function intervalTimetable(times: Times, spec: TimetableSpec): Timetable {
  const startingAt = (start: number): Tick => interval(start, times(start + 1, 1));
  const latest = (now: number): Tick => {
    const end = times(now, -1);
    return interval(times(end - 1, -1), end);
  };
  const firstStart = spec.startDate === null ? -Infinity : times(spec.startDate, 1);

  /**
   * After an edit, `last` may end between two of the new times. The run then covers just the rest of that stretch, so
   * nothing is lost or read twice. An instant has already used its logical date, and has no data to join up with.
   */
  const startAfter = (last: Interval): number => {
    if (last.end < (spec.startDate ?? -Infinity)) return firstStart;
    return last.end > last.start ? last.end : times(last.end + 1, 1);
  };

  return {
    next(last, now) {
      const start = last === null ? firstStart : startAfter(last);
      return unlessEnded(startingAt(skipsToLatest(spec, last) ? Math.max(start, latest(now).start) : start), spec);
    },
    between: walk(times, spec, "intervals"),
    at: (date) => startingAt(times(date, -1)),
    latest,
  };
}

/** A run at each time, with no interval. */
function triggerTimetable(times: Times, spec: TimetableSpec): Timetable {
  return {
    next(last, now) {
      const earliest = Math.max(
        spec.startDate ?? -Infinity,
        last === null ? -Infinity : last.end + 1,
        skipsToLatest(spec, last) ? times(now, -1) : -Infinity,
      );
      return unlessEnded(instant(times(earliest, 1)), spec);
    },
    between: walk(times, spec, "instants"),
    at: instant,
    latest: instant,
  };
}

const UNTIMED: Timetable = { next: () => null, between: () => [], at: instant, latest: instant };

/** One run, at `startDate` or else as soon as the DAG is seen. */
function onceTimetable(spec: TimetableSpec): Timetable {
  const { startDate } = spec;
  return {
    ...UNTIMED,
    next: (last, now) => (last === null ? unlessEnded(instant(startDate ?? now), spec) : null),
    between(from, to) {
      const tick = startDate === null ? null : unlessEnded(instant(startDate), spec);
      return tick !== null && tick.start >= from && tick.start <= to ? [tick] : [];
    },
  };
}

/** Counts from `startDate` with `catchup` and from the epoch without it, which is where Airflow's runs fall. */
function evenTimes(everyMs: number, { catchup, startDate }: TimetableSpec): Times {
  const origin = catchup ? (startDate ?? 0) : 0;
  return (time, direction) => origin + (direction === 1 ? Math.ceil : Math.floor)((time - origin) / everyMs) * everyMs;
}

/** Build it once for a DAG version and keep it: a cron is parsed here. */
export function timetableOf(spec: TimetableSpec): Timetable {
  const { schedule, timezone } = spec;
  switch (schedule.kind) {
    case "cron":
      return intervalTimetable(cronTimes(parseCron(schedule.expression), timezone), spec);
    case "cron_trigger":
      return triggerTimetable(cronTimes(parseCron(schedule.expression), timezone), spec);
    case "every":
      return intervalTimetable(evenTimes(schedule.everyMs, spec), spec);
    case "once":
      return onceTimetable(spec);
    case "manual":
    case "assets":
      return UNTIMED;
  }
}
