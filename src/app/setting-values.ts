import { resolve } from "node:path";
import { UserError } from "../model/errors.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import { parseDuration } from "../model/time/duration.ts";

/** Turns what was typed into a value, or throws a `UserError` that says what was expected. */
export type Reader<T> = (text: string) => T;

export const path: Reader<string> = (text) => resolve(text);

export const text: Reader<string> = (given) => given;

export const list: Reader<string[]> = (given) => given.split(/[\s,]+/).filter(Boolean);

export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): Reader<number> {
  return (given) => {
    const value = /^-?\d+$/.test(given.trim()) ? Number(given) : Number.NaN;
    if (value >= min && value <= max) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
    throw new UserError(`${JSON.stringify(given)} is not a whole number ${range}.`);
  };
}

export function oneOf<const T extends string>(choices: readonly T[]): Reader<T> {
  return (given) => {
    const choice = choices.find((name) => name === given.toLowerCase());
    if (choice !== undefined) return choice;
    throw new UserError(`${JSON.stringify(given)} is not one of ${choices.join(", ")}.${didYouMean(given, choices)}`);
  };
}

export const yesOrNo: Reader<boolean> = (given) => {
  if (/^(true|yes|on|1)$/i.test(given)) return true;
  if (/^(false|no|off|0)$/i.test(given)) return false;
  throw new UserError(`${JSON.stringify(given)} is neither true nor false.`);
};

export const positiveDuration: Reader<number> = (given) => {
  const ms = parseDuration(given);
  if (ms > 0) return ms;
  throw new UserError(`${JSON.stringify(given)} is no time at all. Give a duration such as "30s".`);
};

export function durationBetween(shortest: string, longest: string): Reader<number> {
  return (given) => {
    const ms = parseDuration(given);
    if (ms >= parseDuration(shortest) && ms <= parseDuration(longest)) return ms;
    throw new UserError(`${JSON.stringify(given)} is not a duration from ${shortest} to ${longest}.`);
  };
}

/** For an age past which things are deleted: 30 would be seconds, and was probably meant as days. */
export const durationWithUnit: Reader<number> = (given) => {
  if (Number.isNaN(Number(given))) return positiveDuration(given);
  throw new UserError(`${JSON.stringify(given)} has no unit. For days, write "${given.trim()}d".`);
};

/** No refusal quotes a URL, which may hold a password. */
function withScheme(given: string, schemes: string[], example: string): string {
  if (schemes.some((scheme) => given.startsWith(`${scheme}://`))) return given.replace(/\/+$/, "");
  throw new UserError(`that is not a URL like ${example}.`);
}

/** An `@` past the host: part of a password would be taken for a port and a path, and shown in errors. */
const CUT_LOGIN = /^\w+:\/\/[^/?#]*[/?#][^=]*@/;

export function serverUrl(schemes: string[], example: string): Reader<string> {
  return (given) => {
    const address = withScheme(given, schemes, example);
    if (URL.canParse(address) && !CUT_LOGIN.test(address)) return address;
    throw new UserError(`that is not a URL like ${example}. In a password, write / as %2F, ? as %3F and # as %23.`);
  };
}

/** A URL that a path can be added to. */
export const webAddress: Reader<string> = (given) => {
  const example = "https://example.com/millrace";
  const address = withScheme(given, ["http", "https"], example);
  if (URL.canParse(address) && !/[?#@;]/.test(address)) return address;
  throw new UserError(`that is not a URL like ${example}, with no login, query or fragment.`);
};
