import { setTimeout as sleep } from "node:timers/promises";
import { descendantsOf, elapsedMs, medianOf, pssMb } from "../measure.ts";
import { withAirflow } from "../peers/peers.ts";
import { dagFile, minute, type Project, withProject } from "../project.ts";
import type { Suite } from "../suite.ts";
import type { Row } from "../table.ts";
import { chain, layeredDag, runs } from "../workloads.ts";

interface Footprint {
  start: number;
  memory: number;
  list: number;
  clear: number;
}

const MAPPED_FAN = `const over = d.task("items", () => [0]);
  d.task("last", { after: d.map("each", { over }, () => 1) }, () => 1);`;
/** The same three DAGs as Airflow loads. */
const DAGS = { ...layeredDag(chain(20)), ...dagFile("fan", MAPPED_FAN), ...layeredDag(runs()) };

/** Long enough for the processes of finished tasks to be let go. */
const IDLE_MS = 40_000;

/** Until the scheduler runs with its DAGs loaded, and the UI's page has been served. */
async function start(project: Project): Promise<number> {
  const { pid, output } = await project.start();
  const page = await fetch(/Millrace is at (\S+)/.exec(output)?.[1] as string);
  if (!(await page.text()).includes("<script")) throw new Error("the UI was not served");
  return pid;
}

async function ours(): Promise<Footprint> {
  const startMs = await medianOf(5, () => withProject(DAGS, (project) => elapsedMs(() => start(project))));
  return withProject(DAGS, async (project) => {
    const pid = await start(project);
    await project.cli("run", "runs", "--date", minute(0));
    const list = await medianOf(9, () => elapsedMs(() => project.cli("dags", "list")));
    const clear = await medianOf(9, () => elapsedMs(() => project.cli("tasks", "clear", "runs", "-t", "t3_0", "-y")));
    await project.cli("run", "runs", "-s", minute(1), "-e", minute(30));
    await sleep(IDLE_MS);
    return { start: startMs, list, clear, memory: pssMb([pid, ...descendantsOf(pid)]) };
  });
}

function airflow(): Promise<Footprint> {
  return withAirflow(async ({ pid, startMs, ask }) => {
    await ask(runs(1));
    const list = await medianOf(3, () => ask({ command: ["dags", "list"] }));
    const clear = await medianOf(3, () => ask({ command: ["tasks", "clear", "runs", "-t", "noop__9", "-y"] }));
    await ask(runs(30));
    await sleep(IDLE_MS);
    return { start: startMs, list, clear, memory: pssMb(descendantsOf(pid)) };
  });
}

export const suite: Suite = async function* (peers) {
  const own = await ours();
  const theirs = peers.has("airflow") ? await airflow() : undefined;
  const row = (measure: string, key: keyof Footprint, goal: number): Row => ({
    measure,
    value: own[key],
    unit: key === "memory" ? "MB" : "ms",
    ...(theirs && { beside: { name: "airflow", value: theirs[key] }, goal }),
  });
  yield row("First start until ready, UI included", "start", 15);
  yield row("Idle memory (PSS, all processes)", "memory", 10);
  yield row("`dags list`", "list", 15);
  yield row("`tasks clear`", "clear", 15);
};
