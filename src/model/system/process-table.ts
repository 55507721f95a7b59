import { readdirSync, readFileSync } from "node:fs";
import { errorCode } from "../errors.ts";

/** False when the group has no process that we may signal. Signal 0 only asks. */
export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** True also for another user's process. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

/** Whether the functions below can be used. */
export const HAS_PROCESS_TABLE = process.platform === "linux";

export function listProcessIds(): number[] {
  return readdirSync("/proc").map(Number).filter(Number.isInteger);
}

/** Undefined for a process that has ended, even if nothing has reaped it: in a container, often nothing ever does. */
export function readProcess(pid: number): { parent: number; group: number } | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    // The fields follow the program's name, which may itself hold spaces and brackets.
    const [state, parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 3);
    return state === "Z" || state === "X" ? undefined : { parent: Number(parent), group: Number(group) };
  } catch {
    return undefined;
  }
}
