import { dag } from "../../src/sdk/index.ts";
import { simulate } from "../../src/testing/index.ts";
import { elapsedMs, medianOf } from "../measure.ts";
import { type Probe, provenMs } from "../probes.ts";
import { minute, withProject } from "../project.ts";
import { seedHistory } from "../seed.ts";
import type { Suite } from "../suite.ts";
import type { Row } from "../table.ts";
import { layeredDag } from "../workloads.ts";

const TASKS = 10;
const HOURS = 31 * 24;

/** Each task's body runs, and fails its first try. The first simulation of a process, as in a test file. */
async function month(): Promise<Row> {
  const hourly = dag("hourly", { schedule: "@hourly", startDate: "2026-01-01", catchup: true });
  const tasks: ReturnType<typeof hourly.task>[] = [];
  while (tasks.length < TASKS) {
    const options = { after: tasks.slice(-1), retries: 1, retryDelay: "5m" } as const;
    tasks.push(
      hourly.task(`t${tasks.length}`, options, ({ tryNumber }) => {
        if (tryNumber === 1) throw new Error("The warehouse is busy.");
      }),
    );
  }
  let retried = 0;
  const value = await elapsedMs(async () => {
    for (const { tasks } of await simulate(hourly, { start: "2026-01-01", end: "2026-01-31" }))
      retried += Object.values(tasks).filter(({ state, tryNumber }) => state === "success" && tryNumber === 2).length;
  });
  if (retried !== HOURS * TASKS) throw new Error(`${retried} of ${HOURS * TASKS} tasks succeeded on their retry`);
  return { measure: "`simulate`: a month of an hourly 10-task DAG, each task retried", value, unit: "ms", goal: 1000 };
}

/** The last task, `t<layer>_0`, has failed in the eighth run. */
function commands(layers: number[]): Promise<Map<string, number>> {
  const last = `t${layers.length - 1}_0`;
  const probes: Probe[] = [
    ["check -o json", "[]"],
    [`why shown --date ${minute(7)}`, last],
    ["dags show shown", last],
  ];
  return withProject(layeredDag({ name: "shown", layers }), async (project) => {
    await seedHistory(project, () => 8);
    const times = new Map<string, number>();
    for (const probe of probes) {
      const name = probe[0].replace(/ (shown|-o).*/, "");
      times.set(name, await medianOf(3, () => provenMs(probe, project.said)));
    }
    return times;
  });
}

export const suite: Suite = async function* () {
  yield await month();
  const small = await commands([1, 4, 4, 1]);
  for (const [name, value] of await commands([1, ...Array(2).fill([4998, 1]).flat(), 1])) {
    const beside = { name: "10 tasks", value: small.get(name) as number };
    yield { measure: `\`${name}\` on 10,000 tasks`, value, unit: "ms", beside };
  }
};
