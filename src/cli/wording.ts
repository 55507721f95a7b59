import type { LoadProblem, Place } from "../model/spec.ts";
import { note, type Style } from "./terminal.ts";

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
  return [path.startsWith(here) ? path.slice(here.length) : path, line, column]
    .filter((part) => part !== null)
    .join(":");
}

export function showProblem(dagsFolder: string, { place, message, sourceLine }: LoadProblem, write = note): void {
  write(["bold", placeText(dagsFolder, place)], `  ${message}`);
  showSourceLine(place, sourceLine, write);
}
