import { randomUUID } from "node:crypto";
import { parseExactJson } from "../exact-json.ts";
import { asMoment, asNumber, asString, literal, numberIn } from "./coerce.ts";
import { Delta, MIDNIGHT, Moment } from "./moment.ts";
import { builtin, Callable, type Keywords, Lookup, Namespace, TemplateError, Undefined } from "./objects.ts";
import { print, toJson } from "./print.ts";
import { Text } from "./text.ts";
import { strftime, strptime } from "./time-format.ts";
import { DELTA_UNITS, deltaOf, FIELD_NAMES, replaceFields } from "./time-members.ts";

const MAX_RANGE = 100_000;

function range(...bounds: unknown[]): number[] {
  const [start = 0, stop = 0, step = 1] = (bounds.length === 1 ? [0, ...bounds] : bounds).map(asNumber);
  const length = Math.ceil((stop - start) / step);
  if (!(length <= MAX_RANGE)) throw new TemplateError(`range() gives at most ${MAX_RANGE} numbers.`);
  return Array.from({ length }, (_, index) => start + index * step);
}

/** What Jinja itself defines. */
export const JINJA_GLOBALS: Record<string, unknown> = {
  ...{ true: true, True: true, false: false, False: false, none: null, None: null },
  range: builtin("range", "start stop step", range),
  dict: new Callable((_, keywords: Keywords) => literal(keywords), true),
  namespace: new Callable((_, keywords) => literal(new Namespace(keywords)), true),
};

export function parseJson(text: string, what: string): unknown {
  try {
    return parseExactJson(text);
  } catch {
    throw new TemplateError(`${what} is not JSON.`);
  }
}

/** Python's `datetime` class: a function that has functions of its own. */
function datetimeClass(zone: string): Callable {
  const midnight = Moment.of({ ...MIDNIGHT, year: 2000, month: 1, day: 1 }, zone, "naive");
  const now = builtin("now", "", () => new Moment(Date.now(), zone, "naive"));
  const { run } = builtin("datetime", FIELD_NAMES, (...fields) => replaceFields(midnight, ...fields));
  return new Callable(run, false, {
    now,
    today: now,
    utcnow: builtin("utcnow", "", () => new Moment(Date.now(), "UTC", "naive")),
    strptime: builtin("strptime", "text format", (text, format) => strptime(asString(text), asString(format), zone)),
    strftime: builtin("strftime", "date format", (date, format) => strftime(asMoment(date), asString(format))),
    fromtimestamp: builtin(
      "fromtimestamp",
      "timestamp",
      (seconds) => new Moment(asNumber(seconds) * 1000, zone, "naive"),
    ),
  });
}

/** Airflow's `macros`. */
export function airflowMacros(zone: string): Record<string, unknown> {
  return {
    ds_add: builtin("ds_add", "ds days", (ds, days) =>
      strftime(strptime(print(ds), "%F", "UTC").plus(new Delta(0, asNumber(days), 0)), "%F"),
    ),
    ds_format: builtin("ds_format", "ds input_format output_format", (ds, from, to) =>
      strftime(strptime(print(ds), asString(from), zone), asString(to)),
    ),
    timedelta: builtin(
      "timedelta",
      "days seconds microseconds milliseconds minutes hours weeks",
      (days, seconds, micros = 0, millis = 0, minutes, hours, weeks) =>
        deltaOf(0, 0, weeks, days, hours, minutes, seconds, asNumber(micros) + asNumber(millis) * 1000),
    ),
    datetime: datetimeClass(zone),
    dateutil: {
      relativedelta: { relativedelta: builtin("relativedelta", DELTA_UNITS, deltaOf) },
      tz: { gettz: builtin("gettz", "name", asString), UTC: "UTC" },
    },
    time: { time: builtin("time", "", () => Date.now() / 1000) },
    uuid: { uuid4: builtin("uuid4", "", () => randomUUID()) },
    random: builtin("random", "", Math.random),
    json: {
      loads: builtin("loads", "s", (text) => parseJson(asString(text), "what json.loads() was given")),
      dumps: builtin("dumps", "obj indent sort_keys", (value, indent, sorted) => {
        return new Text([{ value, text: toJson(value, sorted === true, numberIn(indent)), encoded: "json" }]);
      }),
    },
  };
}

/** `var.value` and its kin: any name is a key to look up, and `get(key, default)` takes one that is not a name. */
export function keyedLookup(what: string, find: (key: string) => Promise<unknown>): Lookup {
  const lookUp = async (key: string, fallback?: unknown): Promise<unknown> => {
    const found = await find(key);
    if (found !== undefined) return found;
    return fallback === undefined ? new Undefined(`there is no ${what} "${key}".`) : fallback;
  };
  const get = builtin("get", "key default", (key, fallback) => lookUp(print(key), fallback));
  return new Lookup((name) => (name === "get" ? get : lookUp(name)));
}
