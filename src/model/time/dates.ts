import { UserError } from "../errors.ts";
import { MINUTE_MS } from "./duration.ts";
import { dayIn, daysInMonth, fromWallClock, MONTH_NAMES, type WallFields } from "./zoned-time.ts";

/** The milliseconds that a date names, both ends included. They are equal unless it names a whole day. */
export interface DateSpan {
  from: number;
  to: number;
  wholeDay: boolean;
}

type Parts = Partial<Record<string, string>>;

const FORMS = 'Write it as "2026-03-09", "2026-03-09 06:00" or "2026-03-09T06:00:00+01:00".';
const LONGEST_TEXT = 80;

const YEAR = /(?<year>\d{4})/.source;
const DAY = /(?<day>\d\d?)(?:st|nd|rd|th)?/.source;
const MONTH_NAME = /(?<month>[a-z]{3,9})\.?/.source;
const REST = /(?:(?:t|,? )(?<rest>.+))?/.source;
const DAY_FORMS = [
  `${YEAR}(?<mark>[-/.])(?<month>\\d\\d?)\\k<mark>(?<day>\\d\\d?)`,
  `${YEAR}(?<month>\\d\\d)(?<day>\\d\\d)`,
  `${DAY}[ -]${MONTH_NAME}(?:-|,? )${YEAR}`,
  `${MONTH_NAME} ${DAY},? ${YEAR}`,
].map((form) => new RegExp(`^${form}${REST}$`));

const SECONDS = /(?<second>\d\d)(?:[.,](?<fraction>\d{1,9}))?/.source;
const OFFSET = /(?: ?(?<utc>z|utc|gmt)| ?(?<sign>[+-])(?<offsetHour>\d\d)(?::?(?<offsetMinute>\d\d))?)?/.source;
const TIME_FORMS = [
  `(?<hour>\\d\\d?)(?::(?<minute>\\d\\d)(?::${SECONDS})?)?(?: ?(?<half>am|pm))?`,
  `(?<hour>\\d\\d)(?<minute>\\d\\d)(?:${SECONDS})?`,
].map((form) => new RegExp(`^${form}${OFFSET}$`));

/** Thrown with the reason alone; `parseDate` adds what was typed. */
class Refusal extends Error {}

function match(forms: RegExp[], text: string): Parts {
  for (const form of forms) {
    const parts = form.exec(text)?.groups;
    if (parts !== undefined) return parts;
  }
  throw new Refusal(`is not a date. ${FORMS}`);
}

function inRange(name: string, digits: string | number | undefined, min: number, max: number): number {
  const value = Number(digits ?? 0);
  if (value >= min && value <= max) return value;
  throw new Refusal(`is not a date: the ${name} is ${value}, and must be from ${min} to ${max}. ${FORMS}`);
}

function readDay({ year: yearText, month: monthText = "", day }: Parts): WallFields {
  const year = inRange("year", yearText, 1, 9999);
  const named = MONTH_NAMES.findIndex((name) => name.startsWith(monthText)) + 1;
  if (named === 0 && /\D/.test(monthText)) throw new Refusal(`is not a date: no month is "${monthText}". ${FORMS}`);
  const month = named || inRange("month", monthText, 1, 12);
  return { year, month, day: inRange("day", day, 1, daysInMonth(year, month)) };
}

function readInstant(day: WallFields, time: Parts, zone: string): number {
  const fields = {
    ...day,
    hour:
      time.half === undefined
        ? inRange("hour", time.hour, 0, 23)
        : (inRange("hour", time.hour, 1, 12) % 12) + (time.half === "pm" ? 12 : 0),
    minute: inRange("minute", time.minute, 0, 59),
    second: inRange("second", time.second, 0, 59),
    millisecond: Number((time.fraction ?? "").padEnd(3, "0").slice(0, 3)),
  };
  if (time.utc === undefined && time.sign === undefined) return fromWallClock(fields, zone);
  // "06-10" is likelier a time with the wrong mark than six o'clock in Hawaii.
  if (time.sign !== undefined && time.minute === undefined) throw new Refusal(`is not a date. ${FORMS}`);
  const offsetMinutes =
    inRange("offset's hour", time.offsetHour, 0, 23) * 60 + inRange("offset's minute", time.offsetMinute, 0, 59);
  return fromWallClock(fields, "UTC") - (time.sign === "-" ? -offsetMinutes : offsetMinutes) * MINUTE_MS;
}

/** Countries disagree on what 03/09/2026 means. 13/09/2026 is refused too, or a script would break mid-month. */
function refuseYearLast(text: string): void {
  const [, a, b, year] = (/^(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?!\d)/.exec(text) ?? []).map(Number);
  if (a === undefined || b === undefined || year === undefined) return;
  const reading = (month: number, day: number): string[] =>
    month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month)
      ? [`"${dayIn(fromWallClock({ year, month, day }, "UTC"), "UTC")}"`]
      : [];
  const readings = [...new Set([...reading(a, b), ...reading(b, a)])];
  if (readings.length === 0) return;
  const problem = readings.length > 1 ? "is ambiguous" : "is in an order that differs between countries";
  throw new Refusal(`${problem}. Write the year, the month, then the day: ${readings.join(" or ")}.`);
}

const instant = (time: number): DateSpan => ({ from: time, to: time, wholeDay: false });

function readText(text: string, zone: string): DateSpan {
  refuseYearLast(text);
  const parts = match(DAY_FORMS, text);
  const day = readDay(parts);
  if (parts.rest !== undefined) return instant(readInstant(day, match(TIME_FORMS, parts.rest), zone));
  const from = fromWallClock(day, zone);
  const to = fromWallClock({ ...day, day: day.day + 1 }, zone) - 1;
  if (to < from) throw new Refusal(`is a day that ${zone} skipped. Use the day before or after it.`);
  return { from, to, wholeDay: true };
}

/** Reads a date as people type it. Without an offset it is in `zone`, and without a time it is that whole day. */
export function parseDate(input: string | Date, zone: string): DateSpan {
  if (typeof input !== "string") {
    if (Number.isNaN(input.getTime())) throw new UserError(`an invalid Date is not a date. ${FORMS}`);
    return instant(input.getTime());
  }
  try {
    return readText(input.trim().replace(/\s+/g, " ").toLowerCase(), zone);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const shown = input.length > LONGEST_TEXT ? `${input.slice(0, LONGEST_TEXT)}...` : input;
    throw new UserError(`${JSON.stringify(shown)} ${error.message}`);
  }
}
