import type { Finding } from "../model/findings.ts";
import { note } from "./terminal.ts";
import { placeText, showSourceLine } from "./wording.ts";

export function showFinding(dagsFolder: string, finding: Finding, write = note): void {
  const { place, severity, code, message, fix, sourceLine } = finding;
  const where = place === null ? "" : `${placeText(dagsFolder, place)}  `;
  write(["bold", where], [severity === "error" ? "red" : "yellow", severity], ["dim", ` ${code}`]);
  write(`  ${message}`);
  if (place !== null) showSourceLine(place, sourceLine, write);
  if (fix !== null) write(`  ${fix}`);
  write();
}
