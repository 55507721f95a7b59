import { DAY_MS, HOUR_MS } from "../../model/time/duration.ts";
import { checkTimezone } from "../../model/time/zoned-time.ts";
import { asNumber, asString } from "./coerce.ts";
import { Delta, MIDNIGHT, Moment } from "./moment.ts";
import { type Builtin, float, method, own, TemplateError, Tuple } from "./objects.ts";
import { isoWeek, pendulumFormat, strftime } from "./time-format.ts";

export const DELTA_UNITS = "years months weeks days hours minutes seconds microseconds";

/** From amounts in the order of `DELTA_UNITS`. */
export function deltaOf(...amounts: unknown[]): Delta {
  const [years = 0, months = 0, weeks = 0, days = 0, hours = 0, minutes = 0, seconds = 0, micros = 0] = Array.from(
    amounts,
    (amount) => asNumber(amount ?? 0),
  );
  return new Delta(
    years * 12 + months,
    weeks * 7 + days,
    ((hours * 60 + minutes) * 60 + seconds) * 1000 + micros / 1000,
  );
}

export const FIELD_NAMES = "year month day hour minute second microsecond";

/** From values in the order of `FIELD_NAMES`; one that is left out stays as it is in `moment`. */
export function replaceFields(moment: Moment, ...values: unknown[]): Moment {
  const fields = FIELD_NAMES.split(" ").flatMap((name, index) => {
    if (values[index] === undefined) return [];
    const amount = asNumber(values[index]);
    return [name === "microsecond" ? ["millisecond", Math.floor(amount / 1000)] : [name, amount]];
  });
  return moment.with(Object.fromEntries(fields));
}

const sinceHourMs = ({ wall }: Moment): number => (wall.minute * 60 + wall.second) * 1000 + wall.millisecond;

const UNITS: Record<string, [start: (moment: Moment) => Moment, length: Delta]> = {
  year: [(moment) => moment.with({ ...MIDNIGHT, month: 1, day: 1 }), new Delta(12, 0, 0)],
  month: [(moment) => moment.with({ ...MIDNIGHT, day: 1 }), new Delta(1, 0, 0)],
  week: [(moment) => moment.plus(new Delta(0, -moment.weekday, 0)).with(MIDNIGHT), new Delta(0, 7, 0)],
  day: [(moment) => moment.with(MIDNIGHT), new Delta(0, 1, 0)],
  hour: [(moment) => moment.plus(new Delta(0, 0, -sinceHourMs(moment))), new Delta(0, 0, HOUR_MS)],
  minute: [(moment) => moment.plus(new Delta(0, 0, -(sinceHourMs(moment) % 60_000))), new Delta(0, 0, 60_000)],
};

function unitOf(name: unknown): (typeof UNITS)[string] {
  const unit = own(UNITS, asString(name));
  if (!unit) throw new TemplateError(`"${name}" is not one of ${Object.keys(UNITS).join(", ")}.`);
  return unit;
}

function endOf(moment: Moment, name: unknown): Moment {
  const [start, length] = unitOf(name);
  const next = start(start(moment).plus(length));
  return next.plus(moment.shape === "date" ? new Delta(0, -1, 0) : new Delta(0, 0, -1));
}

function inZone({ time }: Moment, zone: unknown): Moment {
  checkTimezone(asString(zone));
  return new Moment(time, asString(zone));
}

/** Those of Python's `datetime` and of Pendulum's, which is what Airflow's dates are. */
const MOMENT_METHODS: Record<string, Builtin<Moment>> = {
  strftime: ["format", (moment, format) => strftime(moment, asString(format))],
  format: ["fmt", (moment, format) => pendulumFormat(moment, asString(format))],
  isoformat: ["sep", (moment, separator = "T") => moment.iso(asString(separator))],
  to_iso8601_string: ["", (moment) => (moment.zone === "UTC" ? moment.iso().replace("+00:00", "Z") : moment.iso())],
  to_date_string: ["", (moment) => strftime(moment, "%F")],
  to_time_string: ["", (moment) => strftime(moment, "%T")],
  to_datetime_string: ["", (moment) => strftime(moment, "%F %T")],
  timestamp: ["", ({ time }) => float(time / 1000)],
  date: ["", (moment) => moment.with(MIDNIGHT, "date")],
  naive: ["", ({ time, zone }) => new Moment(time, zone, "naive")],
  weekday: ["", ({ weekday }) => weekday],
  isoweekday: ["", ({ weekday }) => weekday + 1],
  isocalendar: ["", (moment) => Tuple.from([isoWeek(moment).year, isoWeek(moment).week, moment.weekday + 1])],
  add: [DELTA_UNITS, (moment, ...amounts) => moment.plus(deltaOf(...amounts))],
  subtract: [DELTA_UNITS, (moment, ...amounts) => moment.plus(deltaOf(...amounts).times(-1))],
  replace: [FIELD_NAMES, replaceFields],
  start_of: ["unit", (moment, name) => unitOf(name)[0](moment)],
  end_of: ["unit", endOf],
  in_timezone: ["tz", inZone],
  in_tz: ["tz", inZone],
  astimezone: ["tz", inZone],
};

/** All the members of a datetime or a timedelta. */
export function timeMembers(value: Moment | Delta): Record<string, unknown> {
  if (value instanceof Delta) {
    const days = Math.floor(value.totalMs / DAY_MS);
    const seconds = Math.floor((value.totalMs - days * DAY_MS) / 1000);
    return { days, seconds, total_seconds: () => float(value.totalMs / 1000) };
  }
  const { year, month, day, hour, minute, second, millisecond } = value.wall;
  return {
    ...Object.fromEntries(Object.keys(MOMENT_METHODS).map((name) => [name, method(MOMENT_METHODS, name, value)])),
    ...{ year, month, day, hour, minute, second },
    microsecond: millisecond * 1000,
    quarter: Math.ceil(month / 3),
    week_of_year: isoWeek(value).week,
    day_of_week: value.weekday,
    int_timestamp: Math.floor(value.time / 1000),
    timezone_name: value.zone,
  };
}
