import { UserError } from "../model/errors.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import { daysInMonth, MONTH_NAMES } from "../model/time/zoned-time.ts";

/** Stands for `L` among days of the month, and among the turns of a weekday. */
export const LAST = -1;

export interface Cron {
  /** Ascending. */
  minutes: number[];
  /** Ascending. */
  hours: number[];
  months: Set<number>;
  /** Null for `*`. When both day fields are given, a day that fits either one fires. */
  days: Set<number> | null;
  /** Null for `*`. Sunday is 0. `turn` is the 3 of `FRI#3`, and null for every week. */
  weekdays: { weekday: number; turn: number | null }[] | null;
}

interface Field {
  name: string;
  min: number;
  max: number;
  /** How many different values it has: weekdays run from 0 to 7, but both ends are Sunday. */
  size: number;
  /** Names for the values from `min` on. */
  names: readonly string[];
}

const MINUTE: Field = { name: "minute", min: 0, max: 59, size: 60, names: [] };
const HOUR: Field = { name: "hour", min: 0, max: 23, size: 24, names: [] };
const DAY: Field = { name: "day of month", min: 1, max: 31, size: 31, names: [] };
const MONTH: Field = { name: "month", min: 1, max: 12, size: 12, names: MONTH_NAMES.map((name) => name.slice(0, 3)) };
const WEEKDAY: Field = {
  name: "day of week",
  min: 0,
  max: 7,
  size: 7,
  names: "sun mon tue wed thu fri sat".split(" "),
};

const PRESETS = new Map([
  ["@hourly", "0 * * * *"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@weekly", "0 0 * * 0"],
  ["@monthly", "0 0 1 * *"],
  ["@quarterly", "0 0 1 */3 *"],
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
]);
const LEAP_YEAR = 2000;

function readValue(text: string, { name, min, max, names }: Field): number {
  const value = /^\d+$/.test(text) ? Number(text) : min + names.indexOf(text.toLowerCase());
  if (value >= min && value <= max) return value;
  const named = names.length > 0 ? ` or ${`${names[0]}-${names.at(-1)}`.toUpperCase()}` : "";
  throw new UserError(`${JSON.stringify(text)} in the ${name} field is outside ${min}-${max}${named}.`);
}

function readStep(text: string, field: Field): number {
  const step = /^\d+$/.test(text) ? Number(text) : 0;
  if (step >= 1 && step <= field.size) return step;
  // Other crons accept */90 and quietly fire once an hour.
  const wayOut = step > field.size ? ' For a longer period, use every(), as in every("90m").' : "";
  throw new UserError(
    `the step ${JSON.stringify(text)} in the ${field.name} field is outside 1-${field.size}.${wayOut}`,
  );
}

/** One item of a list: `*`, `5` or `1-5`, each with an optional `/step`. A range may wrap, as `FRI-MON` does. */
function readItem(item: string, field: Field): number[] {
  const [, first, last, step] = /^(?:\*|([^-/]+)(?:-([^-/]+))?)(?:\/([^/]+))?$/.exec(item) ?? [item, item];
  const top = field.min + field.size - 1;
  const from = first === undefined ? field.min : readValue(first, field);
  let to = first === undefined || step !== undefined ? Math.max(from, top) : from;
  if (last !== undefined) to = readValue(last, field);
  if (to < from) to += field.size;
  const stride = step === undefined ? 1 : readStep(step, field);
  const values: number[] = [];
  for (let value = from; value <= to; value += stride) values.push(value > top ? value - field.size : value);
  return values;
}

function readList(text: string, field: Field): number[] {
  return [...new Set(text.split(",").flatMap((item) => readItem(item, field)))].sort((a, b) => a - b);
}

const readDays = (item: string): number[] => (/^l$/i.test(item) ? [LAST] : readItem(item, DAY));

function readWeekdays(item: string): NonNullable<Cron["weekdays"]> {
  const inTurn = (text: string, turn: number | null): NonNullable<Cron["weekdays"]> =>
    readItem(text, WEEKDAY).map((weekday) => ({ weekday, turn }));
  const [, after, before] = /^l(.+)$|^(.+)l$/i.exec(item) ?? [];
  const lastOf = after ?? before;
  if (lastOf !== undefined) return inTurn(lastOf, LAST);
  const [, weekday, turn] = /^(.+)#(.*)$/.exec(item) ?? [];
  if (weekday === undefined || turn === undefined) return inTurn(item, null);
  if (/^[1-5]$/.test(turn)) return inTurn(weekday, Number(turn));
  throw new UserError(`${JSON.stringify(turn)} after "#" in the ${WEEKDAY.name} field is outside 1-5.`);
}

function splitFields(expression: string): string[] {
  const text = expression.trim();
  const fields = (PRESETS.get(text.toLowerCase()) ?? text).split(/\s+/);
  if (fields.length === 5) return fields;
  const layout = "five fields (minute, hour, day of month, month, day of week)";
  if (fields.length === 1) {
    const presets = [...PRESETS.keys()];
    const hint = didYouMean(text, [...presets, "@once"]);
    throw new UserError(`expected ${layout} or one of ${presets.join(", ")}.${hint}`);
  }
  const wayOut = fields.length > 5 ? ' For seconds, use every(), as in every("30s").' : "";
  throw new UserError(`expected ${layout}, but it has ${fields.length}.${wayOut}`);
}

function readCron(expression: string): Cron {
  const [minute = "", hour = "", day = "", month = "", weekday = ""] = splitFields(expression);
  const isAny = (text: string): boolean => text === "*" || text === "?";
  const cron: Cron = {
    minutes: readList(minute, MINUTE),
    hours: readList(hour, HOUR),
    days: isAny(day) ? null : new Set(day.split(",").flatMap(readDays)),
    months: new Set(readList(month, MONTH)),
    weekdays: isAny(weekday) ? null : weekday.split(",").flatMap(readWeekdays),
  };
  const longestMonth = Math.max(...Array.from(cron.months, (number) => daysInMonth(LEAP_YEAR, number)));
  if (cron.weekdays === null && cron.days !== null && Math.min(...cron.days) > longestMonth) {
    throw new UserError(`it can never fire, since month ${month} has no day ${day}. A month's last day is "L".`);
  }
  return cron;
}

/** Reads five cron fields or a preset. What it returns is sure to fire. */
export function parseCron(expression: string): Cron {
  try {
    return readCron(expression);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`cron ${JSON.stringify(expression)}: ${error.message}`);
  }
}

/** Refuses a bad expression with the value, the field and the range. */
export function checkCron(expression: string): void {
  parseCron(expression);
}
