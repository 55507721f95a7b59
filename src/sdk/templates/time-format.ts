import { DAY_MS } from "../../model/time/duration.ts";
import { MONTH_NAMES, type WallClock } from "../../model/time/zoned-time.ts";
import { MIDNIGHT, Moment, pad } from "./moment.ts";
import { own, TemplateError } from "./objects.ts";

const MONTHS = MONTH_NAMES.map((name) => name.charAt(0).toUpperCase() + name.slice(1));
const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");
const SHORTHANDS: Record<string, string> = { F: "%Y-%m-%d", T: "%H:%M:%S", D: "%m/%d/%y", R: "%H:%M" };

const expanded = (format: string): string => format.replace(/%(.)/g, (code, letter) => own(SHORTHANDS, letter) ?? code);

function dayOfYear({ year, month, day }: WallClock): number {
  return (Date.UTC(year, month - 1, day) - Date.UTC(year, 0, 0)) / DAY_MS;
}

/** An ISO week belongs to the year of its Thursday. */
export function isoWeek(moment: Moment): { year: number; week: number } {
  const { year, month, day } = moment.wall;
  const thursday = new Moment(Date.UTC(year, month - 1, day + 3 - moment.weekday), "UTC").wall;
  return { year: thursday.year, week: Math.ceil(dayOfYear(thursday) / 7) };
}

const CODES: Record<string, (wall: WallClock, moment: Moment) => string | undefined> = {
  Y: ({ year }) => pad(year, 4),
  y: ({ year }) => pad(year % 100),
  m: ({ month }) => pad(month),
  d: ({ day }) => pad(day),
  e: ({ day }) => String(day).padStart(2),
  H: ({ hour }) => pad(hour),
  I: ({ hour }) => pad(hour % 12 || 12),
  p: ({ hour }) => (hour < 12 ? "AM" : "PM"),
  M: ({ minute }) => pad(minute),
  S: ({ second }) => pad(second),
  f: ({ millisecond }) => pad(millisecond * 1000, 6),
  B: ({ month }) => MONTHS[month - 1],
  b: ({ month }) => MONTHS[month - 1]?.slice(0, 3),
  j: (wall) => pad(dayOfYear(wall), 3),
  A: (_, { weekday }) => WEEKDAYS[weekday],
  a: (_, { weekday }) => WEEKDAYS[weekday]?.slice(0, 3),
  u: (_, { weekday }) => String(weekday + 1),
  w: (_, { weekday }) => String((weekday + 1) % 7),
  U: (wall, { weekday }) => pad(Math.floor((dayOfYear(wall) + 6 - ((weekday + 1) % 7)) / 7)),
  W: (wall, { weekday }) => pad(Math.floor((dayOfYear(wall) + 6 - weekday) / 7)),
  G: (_, moment) => pad(isoWeek(moment).year, 4),
  V: (_, moment) => pad(isoWeek(moment).week),
  s: (_, { time }) => String(Math.floor(time / 1000)),
  z: (_, moment) => moment.offset(""),
  Z: (_, { time, zone }) =>
    new Intl.DateTimeFormat("en-GB", { timeZone: zone, timeZoneName: "short" }).formatToParts(time).at(-1)?.value,
  "%": () => "%",
};

export function strftime(moment: Moment, format: string): string {
  const { wall } = moment;
  return expanded(format).replace(/%(-?)(.?)/g, (code, unpadded, letter) => {
    const text = own(CODES, letter)?.(wall, moment);
    if (text === undefined) throw new TemplateError(`the date format "${format}" has the unknown code ${code}.`);
    return unpadded ? text.replace(/^[0 ]+(?=.)/, "") : text;
  });
}

const TWO_DIGITS = "\\d{1,2}";
const PATTERNS: Record<string, string> = {
  ...Object.fromEntries([..."mdHIMS"].map((letter) => [letter, TWO_DIGITS])),
  ...Object.fromEntries([..."aAbB"].map((letter) => [letter, "[a-z]+"])),
  Y: "\\d{4}",
  y: "\\d{2}",
  f: "\\d{1,6}",
  p: "[ap]m",
  z: "Z|[+-]\\d\\d:?\\d\\d",
};

export function strptime(text: string, format: string, zone: string): Moment {
  const pattern = expanded(format).replace(/%(.?)|[^\w\s]/g, (code, letter?: string) => {
    if (letter === undefined || letter === "%") return `\\${code.at(-1)}`;
    const part = own(PATTERNS, letter);
    if (part === undefined) throw new TemplateError(`a date cannot be read with the code ${code} in "${format}".`);
    return `(?<${letter}>${part})`;
  });
  const found = new RegExp(`^${pattern}$`, "i").exec(text)?.groups;
  if (found === undefined) throw new TemplateError(`"${text}" does not match the date format "${format}".`);
  const { Y, y, m = 1, d = 1, H = 0, I, M = 0, S = 0, f = "", p, z } = found;
  const monthName = (found.b ?? found.B)?.toLowerCase();
  const named = (name: string): boolean => [name, name.slice(0, 3)].some((form) => form.toLowerCase() === monthName);
  const fields = {
    ...MIDNIGHT,
    year: y === undefined ? Number(Y ?? 1900) : Number(y) + (Number(y) < 69 ? 2000 : 1900),
    month: monthName === undefined ? Number(m) : MONTHS.findIndex(named) + 1,
    day: Number(d),
    hour: I === undefined ? Number(H) : (Number(I) % 12) + (p?.toLowerCase() === "pm" ? 12 : 0),
    minute: Number(M),
    second: Number(S),
    millisecond: Math.floor(Number(`0.${f}`) * 1000),
  };
  if (z === undefined) return Moment.of(fields, zone, "naive");
  const offset = z.toUpperCase().replace(/(\d\d):?(\d\d)/, "$1:$2");
  return new Moment(Date.parse(Moment.of(fields, "UTC", "naive").iso() + offset), zone);
}

const PENDULUM_TOKENS: Record<string, string> = {
  ...{ YYYY: "%Y", YY: "%y", MMMM: "%B", MMM: "%b", MM: "%m", M: "%-m", DDDD: "%j", DD: "%d", D: "%-d" },
  ...{ dddd: "%A", ddd: "%a", HH: "%H", H: "%-H", hh: "%I", h: "%-I", mm: "%M", m: "%-M", ss: "%S", s: "%-S" },
  ...{ A: "%p", SSSSSS: "%f", ZZ: "%z", X: "%s", T: "T" },
};

/** Pendulum's `format("YYYY-MM-DD")`. */
export function pendulumFormat(moment: Moment, format: string): string {
  return format.replace(/\[([^\]]*)\]|([A-Za-z])\2*/g, (token, literal?: string) => {
    if (literal !== undefined) return literal;
    if (token === "Z") return moment.offset(":");
    if (token === "SSS") return pad(moment.wall.millisecond, 3);
    const code = own(PENDULUM_TOKENS, token);
    if (code === undefined) throw new TemplateError(`"${format}" has the unknown token ${token}. Put text in [ ].`);
    return strftime(moment, code);
  });
}
