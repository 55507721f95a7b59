import { oneOf, type Reader, text, wholeNumber } from "../app/setting-values.ts";
import { SETTINGS, type Setting, type SettingName } from "../app/settings.ts";
import { UserError } from "../model/errors.ts";
import type { JsonObject } from "../model/spec.ts";
import { parseJsonObject } from "../operations/json-input.ts";
import { FORMATS } from "./rows.ts";

export interface CliOption<T = unknown> {
  /** As commander takes them: `-t, --task-regex <regex>`. */
  flags: string;
  description: string;
  /** Other long names that it answers to, which the help leaves out. */
  aliases?: string[];
  /** Gets what was typed: text, true for a flag, or undefined. */
  read(given: string | true | undefined): T;
}

export function flag(flags: string, description: string): CliOption<boolean> {
  return { flags, description, read: (given) => given === true };
}

/** An option with a value, which is text unless `read` makes something else of it. */
export function option(flags: string, description: string): CliOption<string | undefined>;
export function option<T>(flags: string, description: string, read: Reader<T>): CliOption<T | undefined>;
export function option(flags: string, description: string, read: Reader<unknown> = text): CliOption {
  return {
    flags,
    description,
    read(given) {
      // An unset shell variable must not widen a selection to everything.
      if (given === "") throw new UserError("it is empty. Give a value, or leave it out.");
      return given === undefined ? undefined : read(String(given));
    },
  };
}

/** An option whose text may be empty. */
export function textOption(flags: string, description: string): CliOption<string | undefined> {
  return { flags, description, read: (given) => given as string | undefined };
}

export function withDefault<T>(inner: CliOption<T | undefined>, typed: string): CliOption<T> {
  const description = `${inner.description} (default: ${typed})`;
  return { ...inner, description, read: (given) => inner.read(given ?? typed) as T };
}

export function required<T>(inner: CliOption<T | undefined>): CliOption<T> {
  return {
    ...inner,
    description: `${inner.description} (required)`,
    read(given) {
      if (given === undefined) throw new UserError(`this option is required. ${inner.description}.`);
      return inner.read(given) as T;
    },
  };
}

export function aliased<T>(inner: CliOption<T>, ...aliases: string[]): CliOption<T> {
  return { ...inner, aliases };
}

/** A setting's flag. Under the setting's own name among a command's options, it reaches `session.settings`. */
export function settingFlag(name: SettingName): CliOption<string | undefined> {
  const setting: Setting = SETTINGS[name];
  const fallback = setting.default === undefined ? "" : `; default: ${setting.default}`;
  const description = `${setting.description} (or ${setting.variable}${fallback})`;
  return textOption(setting.flag ?? "", description);
}

export const jsonObject: Reader<JsonObject> = (given) => parseJsonObject(given, "its value");

export const output = withDefault(option("-o, --output <format>", FORMATS.join(", "), oneOf(FORMATS)), "table");
export const yes = flag("-y, --yes", "Do not ask first");
export const conf = option("-c, --conf <json>", "The run's conf, which the DAG's params check", jsonObject);
export const startDate = option("-s, --start-date <date>", "The first logical date");
export const endDate = option(
  "-e, --end-date <date>",
  "The last logical date; a bare date counts to the end of its day",
);
export const mapIndex = option("--map-index <index>", "One instance of a mapped task", wholeNumber(-1));
export const limit = withDefault(option("-n, --limit <count>", "The most rows to show", wholeNumber(1)), "50");
export const wait = flag(
  "--wait",
  "See the runs through, in this process if no scheduler runs, and exit with their outcome",
);
