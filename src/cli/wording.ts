import type { RunRecord } from "../model/runs.ts";
import type { LoadProblem, Place } from "../model/spec.ts";
import { describePlace } from "../model/text/describe-place.ts";
import { formatDuration } from "../model/time/duration.ts";
import { note, type Span, type Style } from "./terminal.ts";

const STATE_STYLES = new Map<string, Style>([
  ["success", "green"],
  ["failed", "red"],
  ["upstream_failed", "yellow"],
  ["up_for_retry", "yellow"],
  ["skipped", "magenta"],
  ["running", "cyan"],
]);

export const stateStyle = (state: string): Style | undefined => STATE_STYLES.get(state);

/** `1 run`, `1,200 runs` */
export function counted(count: number, noun: string): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Writes a line of a user's file, with a mark under its column. */
export function showSourceLine({ line, column }: Place, text: string | null | undefined, write = note): void {
  if (line === null || !text) return;
  const gutter = `  ${line} | `;
  write(["dim", gutter], text.trimEnd());
  if (column === null) return;
  write(["dim", `${" ".repeat(gutter.length - 2)}| `], text.slice(0, column - 1).replace(/[^\t]/g, " "), ["red", "^"]);
}

/** `dags/orders.ts:14:3`, as an editor opens it from where the command was typed. */
export function placeText(dagsFolder: string, { file, line, column }: Place): string {
  const path = `${dagsFolder}/${file}`;
  const here = `${process.cwd()}/`;
  return describePlace({ file: path.startsWith(here) ? path.slice(here.length) : path, line, column });
}

export function showProblem(dagsFolder: string, { place, message, sourceLine }: LoadProblem, write = note): void {
  write(["bold", placeText(dagsFolder, place)], `  ${message}`);
  showSourceLine(place, sourceLine, write);
}

/** `12ms`, `4.2s`, `1h5m` */
export function elapsed(ms: number): string {
  if (ms >= 1000 && ms < 60_000) return `${(ms / 1000).toFixed(1)}s`;
  return formatDuration(ms < 1000 ? Math.max(1, Math.round(ms)) : Math.round(ms / 1000) * 1000);
}

/** `3 success, 1 failed` */
export function stateCounts(counts: Partial<Record<string, number>>): string {
  const some = Object.entries(counts).filter(([, count]) => count);
  return some.map(([state, count]) => `${count} ${state}`).join(", ");
}

const LONGEST_LINE = 200;

/** As much of a reason as one line of progress can hold. */
export function firstLine(text: string): string {
  const line = text.split(/[\r\n]/, 1)[0]?.slice(0, LONGEST_LINE) ?? "";
  return line.length < text.trimEnd().length ? `${line} ...` : line;
}

/** A run's state, how long it took, and why. */
export function runLine({ dagId, runId, state, reason, startDate, endDate }: RunRecord): Span[] {
  const took = startDate !== null && endDate !== null ? ` in ${elapsed(endDate - startDate)}` : "";
  return [`${dagId} ${runId}  `, [stateStyle(state), state], took, reason === null ? "" : `: ${firstLine(reason)}`];
}
