import { browserRows, storeLongLog } from "../browser.ts";
import { percentile, samplesOf } from "../measure.ts";
import { provenMs, reads, worstOf } from "../probes.ts";
import { minute, type Project, withProject } from "../project.ts";
import { runIdOf, seedHistory } from "../seed.ts";
import { openSite, type Site } from "../site.ts";
import type { Suite } from "../suite.ts";
import type { Row } from "../table.ts";
import { layeredDag, runs, taskCount } from "../workloads.ts";

const WIDE_RUNS = 1000;
const BUSY = runs(500);
/** 500 tasks by 1,000 runs, and 100 DAGs of 10 tasks by 500 runs. */
const FILES = Object.assign(
  layeredDag({ name: "wide", layers: [1, 498, 1] }),
  layeredDag(BUSY),
  ...Array.from({ length: 100 }, (_, nth) => layeredDag({ ...BUSY, name: `small_${nth}` })),
);
const runsOf = (dagId: string): number => (dagId === "wide" ? WIDE_RUNS : dagId === BUSY.name ? 0 : 500);

async function requests(site: Site): Promise<Row[]> {
  const rows: Row[] = [];
  for (const probe of reads("wide", WIDE_RUNS)) {
    const value = percentile(await samplesOf(40, () => provenMs(probe, site.text)), 0.94);
    rows.push({ measure: `\`${probe[0]}\` at p95`, value, unit: "ms", goal: 50 });
  }
  return worstOf(rows, 3, "list and grid requests at p95, over 1,000,000 instances");
}

/** Until the answer, which comes once the change is stored. */
async function* actions(site: Site): AsyncIterable<Row> {
  const actions: Record<string, (nth: number) => [path: string, body: object, proof: string]> = {
    "A trigger": (nth) => ["small_0/trigger", { date: minute(1000 + nth) }, '"runId"'],
    "A clear of one run": (nth) => ["small_1/clear", { runIds: [runIdOf(nth)] }, '"taskId":"t3_0"'],
  };
  for (const [name, action] of Object.entries(actions)) {
    let count = 0;
    const samples = await samplesOf(100, () => {
      const [path, body, proof] = action(count++);
      return provenMs([`POST /ui/dags/${path}`, proof], (request) => site.text(request, body));
    });
    yield { measure: `${name} over HTTP, at p95`, value: percentile(samples, 0.94), unit: "ms" };
  }
}

/** Gives a way to stop, which fails if the client heard nothing of the work. */
async function readEvents(site: Site): Promise<() => Promise<void>> {
  const stop = new AbortController();
  const { body } = await site.open("GET /ui/events", undefined, stop.signal);
  let text = "";
  const reading = (async () => {
    for await (const part of body?.pipeThrough(new TextDecoderStream()) ?? []) text += part;
  })();
  return async () => {
    stop.abort();
    await reading.catch(() => {});
    // The first notice is a greeting.
    if (text.split("data: ").length < 3) throw new Error(`the event stream told of no run:\n${text.slice(0, 500)}`);
  };
}

/** In turns, so that neither side has the warmer scheduler. */
async function watchedEngine(project: Project, site: Site): Promise<Row> {
  const speed = async (): Promise<number> => (1000 * taskCount(BUSY)) / (await project.runMs(BUSY.name, BUSY.runs));
  const [alone, watched]: [number[], number[]] = [[], []];
  await speed();
  while (watched.length < 7) {
    alone.push(await speed());
    const stop = await readEvents(site);
    watched.push(await speed());
    await stop();
  }
  return {
    measure: "`runs` while a client reads the event stream",
    value: percentile(watched, 0.5),
    unit: "tasks/s",
    beside: { name: "with no client", value: percentile(alone, 0.5) },
    goal: 0.9,
  };
}

export const suite: Suite = async function* () {
  yield* await withProject(FILES, async (project) => {
    await seedHistory(project, runsOf);
    await storeLongLog(project);
    const site = await openSite(project);
    const rows = await requests(site);
    rows.push(...(await browserRows(site, WIDE_RUNS)));
    for await (const row of actions(site)) rows.push(row);
    return [...rows, await watchedEngine(project, site)];
  });
};
