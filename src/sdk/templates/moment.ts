import { DAY_MS } from "../../model/time/duration.ts";
import { daysInMonth, fromWallClock, type WallClock, wallClock } from "../../model/time/zoned-time.ts";
import { TemplateError } from "./objects.ts";

const YEAR_10000_MS = 253_402_300_800_000;

type Fields = Omit<WallClock, "weekday" | "offsetMinutes">;

export const MIDNIGHT = { hour: 0, minute: 0, second: 0, millisecond: 0 };

export const pad = (value: number, width = 2): string => String(value).padStart(width, "0");

/** Python's `timedelta`. Months and days move the calendar, so that a day before midnight is midnight all year. */
export class Delta {
  readonly months: number;
  readonly days: number;
  readonly ms: number;

  constructor(months: number, days: number, ms: number) {
    this.months = months;
    this.days = Math.trunc(days);
    this.ms = Math.round(ms + (days - this.days) * DAY_MS);
  }

  get totalMs(): number {
    if (this.months !== 0) throw new TemplateError("a number of months has no fixed length. Add it to a date.");
    return this.days * DAY_MS + this.ms;
  }

  times(factor: number): Delta {
    return new Delta(this.months * factor, this.days * factor, this.ms * factor);
  }

  toString(): string {
    const days = Math.floor(this.totalMs / DAY_MS);
    const clock = new Date(this.totalMs - days * DAY_MS).toISOString().slice(11, 23);
    const time = `${clock}000`.replace(/^0/, "").replace(".000000", "");
    return days === 0 ? time : `${days} day${Math.abs(days) === 1 ? "" : "s"}, ${time}`;
  }
}

/** Python's `datetime`, with or without its offset, or its `date`. Each is an instant, read in `zone`. */
export class Moment {
  readonly time: number;
  readonly zone: string;
  readonly shape: "aware" | "naive" | "date";

  constructor(time: number, zone: string, shape: Moment["shape"] = "aware") {
    if (!(Math.abs(time) < YEAR_10000_MS)) throw new TemplateError("a date is invalid or out of range.");
    this.time = time;
    this.zone = zone;
    this.shape = shape;
  }

  static of(fields: Fields, zone: string, shape: Moment["shape"]): Moment {
    const { year, month, day, hour, minute, second } = fields;
    const onCalendar = month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
    if (!onCalendar || hour > 23 || minute > 59 || second > 59 || Math.min(hour, minute, second) < 0) {
      throw new TemplateError(
        `there is no ${year}-${pad(month)}-${pad(day)} ${[hour, minute, second].map((part) => pad(part)).join(":")}.`,
      );
    }
    return new Moment(fromWallClock(fields, zone), zone, shape);
  }

  get wall(): WallClock {
    return wallClock(this.time, this.zone);
  }

  /** Monday is 0. */
  get weekday(): number {
    return (this.wall.weekday + 6) % 7;
  }

  with(fields: Partial<Fields>, shape = this.shape): Moment {
    return Moment.of({ ...this.wall, ...fields }, this.zone, shape);
  }

  plus({ months, days, ms }: Delta): Moment {
    const wholeDays = this.shape === "date" ? days + Math.trunc(ms / DAY_MS) : days;
    let moved: Moment = this;
    if (months !== 0 || wholeDays !== 0) {
      const { year, month, day } = this.wall;
      const dayOfMonth = Math.min(day, daysInMonth(year, month + months));
      const date = new Date(Date.UTC(year, month - 1 + months, dayOfMonth + wholeDays));
      moved = this.with({ year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() });
    }
    return this.shape === "date" ? moved : new Moment(moved.time + ms, this.zone, this.shape);
  }

  since(earlier: Moment): Delta {
    const ms = this.time - earlier.time;
    const days = new Delta(0, Math.round(ms / DAY_MS), 0);
    return earlier.plus(days).time === this.time ? days : new Delta(0, 0, ms);
  }

  offset(separator: string): string {
    if (this.shape !== "aware") return "";
    const minutes = Math.round(this.wall.offsetMinutes);
    const size = Math.abs(minutes);
    return `${minutes < 0 ? "-" : "+"}${pad(Math.floor(size / 60))}${separator}${pad(size % 60)}`;
  }

  iso(separator = "T"): string {
    const { year, month, day, hour, minute, second, millisecond } = this.wall;
    const date = `${pad(year, 4)}-${pad(month)}-${pad(day)}`;
    if (this.shape === "date") return date;
    const fraction = millisecond === 0 ? "" : `.${pad(millisecond * 1000, 6)}`;
    return `${date}${separator}${pad(hour)}:${pad(minute)}:${pad(second)}${fraction}${this.offset(":")}`;
  }

  toString(): string {
    return this.iso(" ");
  }
}
