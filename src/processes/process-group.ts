import { setTimeout as sleep } from "node:timers/promises";
import { HAS_PROCESS_TABLE, listProcessIds, readProcess, signalGroup } from "../model/system/process-table.ts";

const LONGEST_POLL_MS = 100;

/** Resolves when no process of the group runs. They are not our children, so there is no event to wait for. */
export async function groupGone(group: number): Promise<void> {
  const isMember = (pid: number): boolean => readProcess(pid)?.group === group;
  let member: number | undefined;
  for (let waitMs = 2; signalGroup(group, 0); waitMs = Math.min(waitMs * 2, LONGEST_POLL_MS)) {
    if (HAS_PROCESS_TABLE && (member === undefined || !isMember(member))) {
      member = listProcessIds().findLast(isMember);
      if (member === undefined) return;
    }
    await sleep(waitMs);
  }
}
