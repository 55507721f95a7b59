import { invariant } from "../model/errors.ts";
import { DAY_MS, MINUTE_MS } from "../model/time/duration.ts";
import { instantsOf, offsetMsAt } from "../model/time/zone-offsets.ts";
import { daysInMonth } from "../model/time/zoned-time.ts";
import { type Cron, LAST } from "./cron.ts";

/** Forwards or backwards in time. */
export type Direction = 1 | -1;

/** An endless set of times. Gives the nearest one in a direction, which is `time` itself if that is one of them. */
export type Times = (time: number, direction: Direction) => number;

function firesOn({ months, days, weekdays }: Cron, date: Date): boolean {
  const month = date.getUTCMonth() + 1;
  if (!months.has(month)) return false;
  if (days === null && weekdays === null) return true;
  const day = date.getUTCDate();
  const isInLast = (count: number): boolean => day > 21 && day + count > daysInMonth(date.getUTCFullYear(), month);
  if (days !== null && (days.has(day) || (days.has(LAST) && isInLast(1)))) return true;
  return (weekdays ?? []).some(
    ({ weekday, turn }) =>
      weekday === date.getUTCDay() && (turn === null || (turn === LAST ? isInLast(7) : turn === Math.ceil(day / 7))),
  );
}

/** The nearest minute of a day that fires, counted from midnight. */
function minuteOfDay({ hours, minutes }: Cron, from: number, direction: Direction): number | undefined {
  const find = direction === 1 ? "find" : "findLast";
  const reaches = (hour: number, minute: number): boolean => (hour * 60 + minute - from) * direction >= 0;
  const farthestMinute = minutes.at(direction === 1 ? -1 : 0) ?? 0;
  const hour = hours[find]((candidate) => reaches(candidate, farthestMinute));
  return hour === undefined ? undefined : hour * 60 + (minutes[find]((minute) => reaches(hour, minute)) ?? 0);
}

/** The nearest clock reading that fits. Readings are written as if they were UTC, so every day has 24 hours. */
function nearestReading(cron: Cron, wall: number, direction: Direction): number {
  for (let midnight = Math.floor(wall / DAY_MS) * DAY_MS; ; midnight += direction * DAY_MS) {
    const date = new Date(midnight);
    invariant(!Number.isNaN(date.getTime()), "a cron is searched within the calendar");
    if (!firesOn(cron, date)) continue;
    const minute = minuteOfDay(cron, (wall - midnight) / MINUTE_MS, direction);
    if (minute !== undefined) return midnight + minute * MINUTE_MS;
  }
}

/** The farthest reading, in a direction, that can stand for `time`: next to a clock change, either offset may apply. */
function outermostReading(time: number, zone: string, direction: Direction): number {
  const before = offsetMsAt(time - DAY_MS, zone);
  const jumpMs = Math.abs(offsetMsAt(time + DAY_MS, zone) - before);
  if (jumpMs === 0) return time + before;
  const outermost = direction === 1 ? Math.max : Math.min;
  return time + outermost(offsetMsAt(time - jumpMs, zone), offsetMsAt(time + jumpMs, zone));
}

/**
 * When a cron fires in a zone. Clock changes are treated as Airflow treats them. A cron for every hour follows the
 * clocks: twice through a repeated hour, and not in a skipped one. Any other fires once for each reading: at the second
 * showing of a repeated one, and later by the jump for a skipped one.
 */
export function cronTimes(cron: Cron, zone: string): Times {
  const firingsOf = (wall: number): number[] => {
    const { first, last, skipped } = instantsOf(wall, zone);
    if (cron.hours.length < 24) return [last];
    return skipped ? [] : [first, last];
  };

  return (time, direction) => {
    // Next to a clock change, readings and instants come in different orders, so the first that fits may not be nearest.
    let nearest = direction * Infinity;
    let limit = nearest;
    let wall = outermostReading(time, zone, direction === 1 ? -1 : 1);
    while ((limit - wall) * direction > 0) {
      wall = nearestReading(cron, wall, direction);
      for (const firing of firingsOf(wall)) {
        if ((firing - time) * direction < 0 || (nearest - firing) * direction <= 0) continue;
        nearest = firing;
        limit = outermostReading(firing, zone, direction);
      }
      wall += direction;
    }
    return nearest;
  };
}
