import { elapsedMs, medianOf } from "../measure.ts";
import { dagFile, minute, withProject } from "../project.ts";
import type { Suite } from "../suite.ts";
import type { Row } from "../table.ts";
import { chain, fan, layeredDag, runs, taskCount, type Workload } from "../workloads.ts";

const INPUTS = "inputs: Object.fromEntries(after.entries())";
const LOGGER = "() => { for (let line = 0; line < 100; line++) console.log('loaded row', line); }";

/** Each at a usual size, and at ten times that. */
const SHAPES: [name: string, size: (scale: number) => Workload, body?: string, options?: string][] = [
  ["`chain`", (scale) => chain(200 * scale)],
  ["`fan`", (scale) => fan(999 * scale)],
  ["`runs`", (scale) => runs(500 * scale)],
  [
    "`runs` that pass inputs",
    (scale) => runs(200 * scale),
    "({ inputs }) => ({ rows: Object.keys(inputs).length })",
    INPUTS,
  ],
  ["`runs` that log 100 lines a task", (scale) => runs(50 * scale), LOGGER],
  ["`runs` with a callback on each task", (scale) => runs(100 * scale), undefined, "onSuccessCallback() {}"],
  ["A dense mesh, 50 wide", (scale) => ({ name: "mesh", layers: Array(10 * scale).fill(50), runs: 1 })],
  [
    "A chain that passes 1 MiB",
    (scale) => chain(20 * scale),
    "({ inputs }) => inputs[0] ?? 'x'.repeat(2 ** 20)",
    INPUTS,
  ],
];

async function* shapes(): AsyncIterable<Row> {
  for (const [name, size, body, options] of SHAPES) {
    for (const workload of [size(1), size(10)]) {
      const files = layeredDag(workload, body, options);
      const ms = await withProject(files, (project) => medianOf(3, () => project.runMs(workload.name, workload.runs)));
      const tasks = taskCount(workload);
      yield { measure: `${name}: ${tasks.toLocaleString("en-US")} tasks`, value: (1000 * tasks) / ms, unit: "tasks/s" };
    }
  }
}

function coldPool(): Promise<Row> {
  const files = dagFile(
    "waits",
    `for (let nth = 0; nth < 32; nth++) d.task("t" + nth, () => new Promise((end) => setTimeout(end, 1000)));`,
  );
  return withProject(files, async (project) => {
    await project.cli("dags", "list");
    let runs = 0;
    const value = await medianOf(3, () => elapsedMs(() => project.cli("run", "waits", "--date", minute(runs++))));
    return { measure: "`run` of 32 tasks that each wait 1 s, from a cold pool", value, unit: "ms" };
  });
}

function wideClear(count: number): Promise<Row> {
  return withProject(layeredDag(runs()), async (project) => {
    await project.cli("run", "runs", "-s", minute(0), "-e", minute(count - 1));
    const value = await elapsedMs(() => project.cli("tasks", "clear", "runs", "-t", "t1_0", "-d", "-y"));
    return { measure: `\`tasks clear\` across ${count.toLocaleString("en-US")} runs`, value, unit: "ms" };
  });
}

export const suite: Suite = async function* () {
  yield* shapes();
  yield await coldPool();
  yield await wideClear(1000);
  yield await wideClear(10_000);
};
