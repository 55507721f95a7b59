import { UserError } from "../model/errors.ts";
import { LIMIT_SETTINGS } from "../model/limits.ts";
import { isoTime } from "../model/runs.ts";
import type { DagSpec } from "../model/spec.ts";
import { describeSchedule } from "../model/text/describe-schedule.ts";
import { parseDate } from "../model/time/dates.ts";
import type { Tick } from "../model/timetable.ts";
import { timetableOf } from "../rules/timetable.ts";
import type { Context } from "./context.ts";
import type { FoundDag } from "./dags.ts";

/** As a person typed it, to be read in the DAG's zone, or an exact time. */
export type DateInput = string | Date;

/** Logical dates, both included. */
export interface DateRange {
  from?: number;
  to?: number;
}

export function dateRange(zone: string, start: DateInput, end: DateInput): Required<DateRange>;
export function dateRange(zone: string, start?: DateInput, end?: DateInput): DateRange;
export function dateRange(zone: string, start?: DateInput, end?: DateInput): DateRange {
  const from = start === undefined ? undefined : parseDate(start, zone).from;
  const to = end === undefined ? undefined : parseDate(end, zone).to;
  if (from !== undefined && to !== undefined && from > to) {
    throw new UserError(`The start, ${isoTime(from)}, is after the end, ${isoTime(to)}. Swap them.`);
  }
  return { from, to };
}

/** The interval that a date names. A bare date names the one that starts on that day, or else the one that holds it. */
export function tickFor(spec: DagSpec, date: DateInput): Tick {
  const { from, to, wholeDay } = parseDate(date, spec.timezone);
  // A person may ask for a date that the schedule itself never reaches. Only `every` and `@once` count from the start.
  const anchored = spec.schedule.kind === "every" || spec.schedule.kind === "once";
  const timetable = timetableOf({ ...spec, startDate: anchored ? spec.startDate : null, endDate: null });
  const [first, second] = wholeDay ? timetable.between(from, to) : [];
  if (first !== undefined && second !== undefined) {
    throw new UserError(
      `DAG "${spec.id}" runs more than once on ${date}, so that date is ambiguous. ` +
        `Add the time, as in ${isoTime(second.start)}, or give a range (-s ${date} -e ${date}) for all of that day's runs.`,
    );
  }
  return first ?? timetable.at(from);
}

/** The complete intervals whose logical dates lie in a range, oldest first. Refuses a range with none, or too many. */
export function completeTicks(
  { clock, limits }: Pick<Context, "clock" | "limits">,
  spec: DagSpec,
  from: number,
  to: number,
): Tick[] {
  if (spec.schedule.kind === "manual" || spec.schedule.kind === "assets") {
    throw new UserError(`DAG "${spec.id}" has no time schedule, so a range holds no runs. Give a single date instead.`);
  }
  const now = clock.now();
  const range = `from ${isoTime(from)} to ${isoTime(to)}`;
  const ticks: Tick[] = [];
  for (const tick of timetableOf(spec).between(from, to)) {
    if (tick.runAfter > now) break;
    if (ticks.push(tick) > limits.maxBackfillRuns) {
      throw new UserError(
        `DAG "${spec.id}" has more than ${limits.maxBackfillRuns} runs ${range}. ` +
          `Choose a shorter range, or raise ${LIMIT_SETTINGS.maxBackfillRuns}.`,
      );
    }
  }
  if (ticks.length > 0) return ticks;
  const starts = spec.startDate === null ? "" : `, starts at ${isoTime(spec.startDate)}`;
  const ends = spec.endDate === null ? "" : `, ends at ${isoTime(spec.endDate)}`;
  throw new UserError(
    `DAG "${spec.id}" has no complete interval ${range} (schedule ${describeSchedule(spec.schedule)}${starts}${ends}).`,
  );
}

/** The runs that the schedule will make next, as seen at `now`. */
export function nextTicks({ record, spec }: FoundDag, count: number, now: number): Tick[] {
  const timetable = timetableOf(spec);
  const ticks: Tick[] = [];
  let tick = timetable.next(record.lastScheduled, now);
  while (tick !== null && ticks.length < count) {
    ticks.push(tick);
    tick = timetable.next(tick, now);
  }
  return ticks;
}
