import { setTimeout as sleep } from "node:timers/promises";
import { cpuMs, descendantsOf, elapsedMs, peakRssMb, percentile } from "../measure.ts";
import { dagFile, minute, PAST_MINUTES, withProject } from "../project.ts";
import type { Suite } from "../suite.ts";
import type { Row } from "../table.ts";

const TICKS = 20;
const IDLE_WINDOW_MS = 45_000;

/** The task itself reads the clock, so this is the delay until user code runs. */
function tickDelay(): Promise<Row> {
  const source = `import { dag, every } from "millrace";
    export const d = dag("ticks", { schedule: every("1s") });
    d.task("first", ({ dataInterval }) => Date.now() - dataInterval.end.getTime());`;
  return withProject({ "dags/ticks.ts": source }, async (project) => {
    await project.start();
    await sleep((TICKS + 3) * 1000);
    const { store } = await project.app();
    const runs = await store.runs.list({ dagId: "ticks", states: ["success"] }, { limit: TICKS, newestFirst: true });
    const delays = (await store.instances.outputs({ runKeys: runs.map(({ key }) => key) })).map(({ value }) =>
      Number(value),
    );
    return {
      measure: `From a tick to its first task's code (worst of ${TICKS})`,
      value: percentile(delays, 0.99),
      unit: "ms",
      goal: 20,
    };
  });
}

function idleCost(): Promise<Row> {
  const sensors = `for (let nth = 0; nth < 10000; nth++) d.sensor("s" + nth, { pokeInterval: "1h" }, () => false);`;
  const idle = Array.from({ length: 1000 }, (_, nth) =>
    dagFile(`idle${nth}`, 'd.task("a", () => 1);', 'schedule: "@yearly", startDate: "2100-01-01"'),
  );
  return withProject(Object.assign(dagFile("sensors", sensors), ...idle), async (project) => {
    const { pid } = await project.start();
    await project.cli("dags", "trigger", "sensors");
    const { store } = await project.app();
    const runKeys = (await store.runs.list({ dagId: "sensors" })).map(({ key }) => key);
    while ((await store.instances.list({ runKeys, states: ["up_for_reschedule"] })).length < 10_000) await sleep(500);
    // V8 goes on collecting the garbage of starting up for about half a minute.
    await sleep(IDLE_WINDOW_MS);
    const pids = [pid, ...descendantsOf(pid)];
    const before = pids.map((each) => cpuMs([each]));
    await sleep(IDLE_WINDOW_MS);
    const usedMs = pids.reduce((sum, each, nth) => sum + Math.max(0, cpuMs([each]) - (before[nth] as number)), 0);
    return {
      measure: "10,000 waiting sensors and 1,000 idle DAGs",
      value: (100 * usedMs) / IDLE_WINDOW_MS,
      unit: "% of a core",
      goal: 1,
    };
  });
}

function backfill(count: number): Promise<{ rate: number; peakMb: number }> {
  return withProject(
    dagFile("fill", 'd.task("b", { after: d.task("a", () => 1) }, () => 1);', PAST_MINUTES),
    async (project) => {
      const { pid } = await project.start();
      const range = ["--from-date", minute(0), "--to-date", minute(count - 1)];
      const ms = await elapsedMs(() => project.cli("backfill", "create", "--dag-id", "fill", "--wait", ...range));
      const done = await (await project.app()).store.runs.count({ dagId: "fill", states: ["success"] });
      if (done !== count) throw new Error(`${done} of ${count} runs succeeded`);
      return { rate: (1000 * count) / ms, peakMb: peakRssMb(pid) };
    },
  );
}

export const suite: Suite = async function* () {
  yield await tickDelay();
  yield await idleCost();
  const [tenth, whole] = [await backfill(10_000), await backfill(100_000)];
  yield { measure: "A backfill of 100,000 two-task runs", value: whole.rate, unit: "runs/s" };
  yield {
    measure: "The scheduler's peak memory for it",
    value: whole.peakMb,
    unit: "MB",
    beside: { name: "for 10,000 runs", value: tenth.peakMb },
  };
};
