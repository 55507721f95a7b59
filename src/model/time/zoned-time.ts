import { MINUTE_MS } from "./duration.ts";
import { instantsOf, offsetMsAt } from "./zone-offsets.ts";

/** What a calendar and a clock show. A field past its range carries over: day 32 of January is 1 February. */
export interface WallFields {
  year: number;
  /** 1 is January. */
  month: number;
  day: number;
  hour?: number;
  minute?: number;
  second?: number;
  millisecond?: number;
}

export interface WallClock extends Required<WallFields> {
  /** 0 is Sunday, as in cron and `Date`. */
  weekday: number;
  /** Ahead of UTC: 60 in a Berlin winter. */
  offsetMinutes: number;
}

/** Refuses an unknown zone, with the nearest known one. */
export function checkTimezone(zone: string): void {
  offsetMsAt(0, zone);
}

export function wallClock(time: number, zone: string): WallClock {
  const offsetMs = offsetMsAt(time, zone);
  const wall = new Date(time + offsetMs);
  return {
    year: wall.getUTCFullYear(),
    month: wall.getUTCMonth() + 1,
    day: wall.getUTCDate(),
    hour: wall.getUTCHours(),
    minute: wall.getUTCMinutes(),
    second: wall.getUTCSeconds(),
    millisecond: wall.getUTCMilliseconds(),
    weekday: wall.getUTCDay(),
    offsetMinutes: offsetMs / MINUTE_MS,
  };
}

/** A time that clocks show twice is the first of the two; one that they jump over moves forward by the jump. */
export function fromWallClock(fields: WallFields, zone: string): number {
  const { year, month, day, hour = 0, minute = 0, second = 0, millisecond = 0 } = fields;
  // Date.UTC would read the years 0 to 99 as 1900 to 1999.
  const midnight = new Date(0).setUTCFullYear(year, month - 1, day);
  return instantsOf(midnight + (hour * 60 + minute) * MINUTE_MS + second * 1000 + millisecond, zone).first;
}

const padded = (value: number, digits: number): string => String(value).padStart(digits, "0");

/** `YYYY-MM-DD`. */
export function dayIn(time: number, zone: string): string {
  const { year, month, day } = wallClock(time, zone);
  return `${padded(year, 4)}-${padded(month, 2)}-${padded(day, 2)}`;
}

export function daysInMonth(year: number, month: number): number {
  return new Date(new Date(0).setUTCFullYear(year, month, 0)).getUTCDate();
}

export const MONTH_NAMES: readonly string[] =
  "january february march april may june july august september october november december".split(" ");
