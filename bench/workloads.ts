import { medianOf } from "./measure.ts";
import { dagFile, type Project } from "./project.ts";
import type { Row } from "./table.ts";

/** `runs` runs of no-op tasks in layers of these widths. Each task waits for the whole layer before it. */
export interface Workload {
  name: string;
  layers: number[];
  runs: number;
}

export const chain = (length = 200): Workload => ({ name: "chain", layers: Array(length).fill(1), runs: 1 });
export const fan = (width = 2000): Workload => ({ name: "fan", layers: [1, width, 1], runs: 1 });
export const runs = (count = 500): Workload => ({ name: "runs", layers: [1, 4, 4, 1], runs: count });
export const STANDARD = [chain(), fan(), runs()];

export const taskCount = ({ layers, runs }: Workload): number => runs * layers.reduce((sum, width) => sum + width, 0);

/** Does a workload, and gives the milliseconds from submitting it until its last result is stored. */
export type Contestant = (workload: Workload) => Promise<number>;
export type Figures = Map<string, number>;

/** Milliseconds per hop for `chain` and tasks per second for the rest, after a warm-up of a tenth of `runs`. */
export async function figuresOf(contestant: Contestant, workloads: Workload[], repeats = 5): Promise<Figures> {
  await contestant(runs(Math.ceil((workloads.find(({ name }) => name === "runs") ?? runs()).runs / 10)));
  const figures: Figures = new Map();
  for (const workload of workloads) {
    const msPerTask = (await medianOf(repeats, () => contestant(workload))) / taskCount(workload);
    figures.set(workload.name, workload.name === "chain" ? msPerTask : 1000 / msPerTask);
  }
  return figures;
}

export function compare(
  label: string,
  ours: Figures,
  peer?: [string, Figures],
  goals: Record<string, number> = {},
): Row[] {
  return Array.from(ours, ([name, value]): Row => {
    const row: Row = { measure: `\`${name}\`${label}`, value, unit: name === "chain" ? "ms/hop" : "tasks/s" };
    const theirs = peer?.[1].get(name);
    return peer && theirs !== undefined ? { ...row, beside: { name: peer[0], value: theirs }, goal: goals[name] } : row;
  });
}

export function layeredDag(
  { name, layers }: Omit<Workload, "runs">,
  body = "() => 1",
  options = "",
): Record<string, string> {
  const code = `let after = [];
    for (const [layer, width] of ${JSON.stringify(layers)}.entries()) {
      after = Array.from({ length: width }, (_, nth) => d.task(\`t\${layer}_\${nth}\`, { after, ${options} }, ${body}));
    }`;
  return dagFile(name, code);
}

export const STANDARD_DAGS: Record<string, string> = Object.assign(
  {},
  ...STANDARD.map((workload) => layeredDag(workload)),
);

export const millrace =
  (project: Project): Contestant =>
  ({ name, runs }) =>
    project.runMs(name, runs);
