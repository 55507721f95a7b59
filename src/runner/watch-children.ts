import childProcess, { type ChildProcess } from "node:child_process";
import { readlinkSync } from "node:fs";
import { HAS_PROCESS_TABLE, listProcessIds, readProcess } from "../model/system/process-table.ts";

type Spawn = (this: ChildProcess, options: { detached?: boolean }) => unknown;

function outputOf(pid: number, fd: number): string | undefined {
  try {
    return readlinkSync(`/proc/${pid}/fd/${fd}`);
  } catch {
    return undefined;
  }
}

/**
 * Notices the processes that user code starts. `onGroup` hears of each detached child, which a signal to our own
 * group would miss. Call `syncBuiltinESMExports` afterwards.
 */
export function watchChildren(onGroup: (id: number, alive: boolean) => void): { leftAny(): boolean } {
  let spawned = false;
  /** Processes that were there at the last look, and were not ours. */
  let strangers = new Set<number>();

  // Every asynchronous way to start a process comes through this method.
  const prototype = childProcess.ChildProcess.prototype as ChildProcess & { spawn: Spawn };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    spawned = true;
    const result = spawn.call(this, options);
    const { pid } = this;
    if (options.detached && pid !== undefined) {
      onGroup(pid, true);
      this.once("exit", () => onGroup(pid, false));
    }
    return result;
  };
  for (const name of ["spawnSync", "execSync", "execFileSync"] as const) {
    childProcess[name] = new Proxy(childProcess[name], {
      apply(run, self, args) {
        spawned = true;
        return Reflect.apply(run, self, args);
      },
    }) as never;
  }

  const isOurs = (pid: number): boolean => {
    const entry = readProcess(pid);
    if (entry === undefined || pid === process.pid) return false;
    if (entry.group === process.pid || entry.parent === process.pid) return true;
    // A daemon is beyond our reach, but if it kept our pipe, it would write into the next try's log.
    const pipe = outputOf(process.pid, 1);
    return outputOf(pid, 1) === pipe || outputOf(pid, 2) === pipe;
  };

  return {
    leftAny() {
      if (!spawned) return false;
      if (!HAS_PROCESS_TABLE) return true;
      spawned = false;
      const pids = listProcessIds();
      const left = pids.some((pid) => !strangers.has(pid) && isOurs(pid));
      strangers = new Set(pids);
      return left;
    },
  };
}
