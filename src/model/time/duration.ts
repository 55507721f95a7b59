import { UserError } from "../errors.ts";

/** A string such as `"250ms"`, `"90s"`, `"1h30m"` or `"2d"`, or a number of seconds. */
export type Duration = string | number;

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const UNIT_MS = { w: 7 * DAY_MS, d: DAY_MS, h: HOUR_MS, m: MINUTE_MS, s: 1000, ms: 1 } as const;
type Unit = keyof typeof UNIT_MS;

const UNIT_WORDS: [RegExp, Unit][] = [
  [/^(ms|msecs?|millis(econds?)?)$/i, "ms"],
  [/^(s|secs?|seconds?)$/i, "s"],
  // A capital M is left out: many people mean a month by it.
  [/^m$/, "m"],
  [/^(mins?|minutes?)$/i, "m"],
  [/^(h|hrs?|hours?)$/i, "h"],
  [/^(d|days?)$/i, "d"],
  [/^(w|weeks?)$/i, "w"],
];
const LONGEST_MS = 100 * 365 * UNIT_MS.d;

function textToMs(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text) * 1000;
  const part = /(\d+(?:\.\d+)?) *([A-Za-z]+) */y;
  let total = 0;
  do {
    const [, amount, word = ""] = part.exec(text) ?? [];
    const unit = UNIT_WORDS.find(([words]) => words.test(word))?.[1];
    if (unit === undefined) return Number.NaN;
    total += Number(amount) * UNIT_MS[unit];
  } while (part.lastIndex < text.length);
  return total;
}

/** In whole milliseconds. */
export function parseDuration(duration: Duration): number {
  // JavaScript and YAML callers can pass anything, and `true * 1000` is a number.
  let ms = typeof duration === "number" ? duration * 1000 : Number.NaN;
  if (typeof duration === "string") ms = textToMs(duration.trim());
  if (ms >= 0 && ms <= LONGEST_MS) return Math.round(ms);
  const shown = typeof duration === "string" ? JSON.stringify(duration) : String(duration);
  throw new UserError(
    ms > LONGEST_MS
      ? `${shown} is longer than the longest duration, 100 years.`
      : `${shown} is not a duration. Write one like "250ms", "90s", "5m", "1h30m" or "2d", or a number of seconds.`,
  );
}

/** The shortest text that `parseDuration` reads back: `1h30m`. */
export function formatDuration(ms: number): string {
  let rest = Math.round(ms);
  let text = "";
  for (const unit of ["d", "h", "m", "s", "ms"] as const) {
    const amount = Math.floor(rest / UNIT_MS[unit]);
    if (amount > 0) text += `${amount}${unit}`;
    rest -= amount * UNIT_MS[unit];
  }
  return text || "0s";
}
