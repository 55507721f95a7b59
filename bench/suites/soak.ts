import { setTimeout as sleep } from "node:timers/promises";
import { cpuMs, descendantsOf, openFiles, percentile, pssMb } from "../measure.ts";
import { dagFile, Project, type Service } from "../project.ts";
import type { Suite } from "../suite.ts";
import type { Unit } from "../table.ts";

const ROUNDS = 100;
const RUNS_PER_ROUND = 200;
const TASKS_PER_RUN = 100;
const TASKS_PER_ROUND = RUNS_PER_ROUND * TASKS_PER_RUN;
const TENTH = ROUNDS / 10;

/** 1 + 48 + 1 + 49 + 1 tasks, with outputs, a log and a callback. Each edition is new code. */
const edition = (nth: number): Record<string, string> =>
  dagFile(
    "soak",
    `const list = d.task("list", () => Array.from({ length: 48 }, (_, item) => item));
    const mapped = d.map("mapped", { over: list }, ({ item }) => ({ item, edition: ${nth} }));
    const count = d.task("count", { inputs: { mapped } }, ({ inputs }) => console.log(inputs.mapped.length));
    const after = Array.from({ length: 49 }, (_, nth) => d.task("wide" + nth, { after: count }, () => nth));
    d.task("last", { after, onSuccessCallback: () => {} }, () => 1);`,
  );

const MEASURES = {
  memory: ["The scheduler's memory", "MB"],
  allMemory: ["The memory of all processes", "MB"],
  files: ["The scheduler's file descriptors", "open"],
  rate: ["Throughput", "tasks/s"],
  cpu: ["The scheduler's CPU for 1,000 tasks", "ms"],
} satisfies Record<string, [string, Unit]>;
type Sample = Record<keyof typeof MEASURES, number>;

async function round(project: Project, scheduler: Service, nth: number): Promise<Sample> {
  const { pid } = scheduler;
  const cpuBefore = cpuMs([pid]);
  scheduler.output = "";
  project.write(edition(nth));
  while (!scheduler.output.includes("Loaded 1 DAG.")) await sleep(10);
  const ms = await project.runMs("soak", RUNS_PER_ROUND);
  return {
    memory: pssMb([pid]),
    allMemory: pssMb([pid, ...descendantsOf(pid)]),
    files: openFiles(pid),
    rate: (1000 * TASKS_PER_ROUND) / ms,
    cpu: (1000 * (cpuMs([pid]) - cpuBefore)) / TASKS_PER_ROUND,
  };
}

const medianOf = (samples: Sample[], name: string): number =>
  percentile(
    samples.map((sample) => sample[name as keyof Sample]),
    0.5,
  );

export const suite: Suite = async function* () {
  const project = new Project(edition(0));
  const samples: Sample[] = [];
  try {
    const scheduler = await project.start();
    while (samples.length < ROUNDS) {
      if (samples.push(await round(project, scheduler, samples.length + 1)) % TENTH !== 0) continue;
      const figures = Object.keys(MEASURES).map((name) => `${name} ${medianOf(samples.slice(-TENTH), name).toFixed()}`);
      console.error(`${(samples.length * TASKS_PER_ROUND).toLocaleString("en-US")} tasks: ${figures.join(", ")}`);
    }
  } finally {
    await project.close();
  }
  for (const [name, [measure, unit]] of Object.entries(MEASURES)) {
    yield {
      measure: `${measure}, last tenth of 2,000,000 tasks`,
      value: medianOf(samples.slice(-TENTH), name),
      unit,
      beside: { name: "first tenth", value: medianOf(samples.slice(0, TENTH), name) },
      goal: 0.8,
    };
  }
};
