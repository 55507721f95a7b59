import { formatDuration } from "../../src/model/time/duration.ts";
import { dayIn, wallClock } from "../../src/model/time/zoned-time.ts";

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const two = (value: number): string => String(value).padStart(2, "0");
const zoneNames = new Map<string, Intl.DateTimeFormat>();

function zoneName(time: number, zone: string): string {
  if (zone === "UTC") return zone;
  const format = zoneNames.get(zone) ?? new Intl.DateTimeFormat("en-US", { timeZone: zone, timeZoneName: "short" });
  zoneNames.set(zone, format);
  return format.formatToParts(time).find(({ type }) => type === "timeZoneName")?.value ?? zone;
}

/** ` 06:00`, with seconds where there are any, and nothing at midnight. */
function clockSuffix(time: number, zone: string): string {
  const { hour, minute, second } = wallClock(time, zone);
  return hour + minute + second === 0 ? "" : ` ${two(hour)}:${two(minute)}${second === 0 ? "" : `:${two(second)}`}`;
}

/** `2026-03-09 06:00:12 UTC`. */
export function fullTime(time: number, zone: string): string {
  const { hour, minute, second } = wallClock(time, zone);
  return `${dayIn(time, zone)} ${two(hour)}:${two(minute)}:${two(second)} ${zoneName(time, zone)}`;
}

/** A logical date: `2026-03-09`, or `2026-03-09 06:00`. */
export function runDate(time: number, zone: string): string {
  return dayIn(time, zone) + clockSuffix(time, zone);
}

/** For an axis: `Mar 9`, or `Mar 9 06:00`. */
export function shortDate(time: number, zone: string): string {
  const { month, day } = wallClock(time, zone);
  return `${MONTHS[month - 1]} ${day}${clockSuffix(time, zone).slice(0, 6)}`;
}

/** To about three digits: `12ms`, `1.5s`, `4m 12s`, `3h 5m`. */
export function elapsed(ms: number): string {
  if (ms < 999.5) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < 59_950) return `${Number((ms / 1000).toFixed(1))}s`;
  const step = ms < 3_600_000 ? 1000 : ms < 86_400_000 ? 60_000 : 3_600_000;
  return formatDuration(Math.round(ms / step) * step).replace(/([a-z])(\d)/, "$1 $2");
}

/** `5m ago`, `in 3h`. */
export function relativeTime(time: number, now: number): string {
  const minutes = Math.floor(Math.abs(time - now) / 60_000);
  if (minutes === 0) return time > now + 2000 ? "in under 1m" : "just now";
  const hours = Math.floor(minutes / 60);
  const amount = hours >= 48 ? `${Math.floor(hours / 24)}d` : hours >= 1 ? `${hours}h` : `${minutes}m`;
  return time > now ? `in ${amount}` : `${amount} ago`;
}

export interface Span {
  startDate: number | null;
  endDate: number | null;
}

/** So far, for what has not ended. */
export function durationOf({ startDate, endDate }: Span, now: number): number | null {
  return startDate === null ? null : Math.max(0, (endDate ?? now) - startDate);
}

export const number = (value: number): string => value.toLocaleString("en-US");

export const count = (amount: number, noun: string): string => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** A state or type as words: `up for retry`. */
export const words = (name: string): string => (name === "none" ? "not started" : name.replaceAll("_", " "));
