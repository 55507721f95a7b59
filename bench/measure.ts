import { readdirSync, readFileSync } from "node:fs";

export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.floor(samples.length * share)] ?? Number.NaN;
}

export async function elapsedMs(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function samplesOf(count: number, sample: () => Promise<number>): Promise<number[]> {
  const samples: number[] = [];
  while (samples.length < count) samples.push(await sample());
  return samples;
}

export async function medianOf(count: number, sample: () => Promise<number>): Promise<number> {
  return percentile(await samplesOf(count, sample), 0.5);
}

/** Empty for a process that has gone. */
function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

/** The fields of `stat` that follow the command's name. */
const statOf = (pid: number): number[] => (procFile(pid, "stat").split(") ").at(-1) ?? "").split(" ").map(Number);

export function descendantsOf(root: number): number[] {
  const parents = readdirSync("/proc")
    .map(Number)
    .filter(Boolean)
    .map((pid) => ({ pid, parent: statOf(pid)[1] }));
  const family = [root];
  for (const member of family) for (const { pid, parent } of parents) if (parent === member) family.push(pid);
  return family.slice(1);
}

const total = (pids: number[], of: (pid: number) => number): number => pids.reduce((sum, pid) => sum + of(pid), 0);
const megabytes = (text: string, field: string): number =>
  Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(text)?.[1] ?? 0) / 1024;

/** Proportional set size, which counts a shared page once over all who share it. */
export const pssMb = (pids: number[]): number => total(pids, (pid) => megabytes(procFile(pid, "smaps_rollup"), "Pss"));
export const peakRssMb = (pid: number): number => megabytes(procFile(pid, "status"), "VmHWM");
export const openFiles = (pid: number): number => readdirSync(`/proc/${pid}/fd`).length;

/** Over all threads, to the nanosecond. */
export function cpuMs(pids: number[]): number {
  const threadsOf = (pid: number): string[] => (procFile(pid, "stat") === "" ? [] : readdirSync(`/proc/${pid}/task`));
  const threadMs = (pid: number, id: string): number =>
    Number(procFile(pid, `task/${id}/schedstat`).split(" ")[0]) / 1e6;
  return total(pids, (pid) => threadsOf(pid).reduce((sum, id) => sum + threadMs(pid, id), 0));
}
