import { medianOf } from "../measure.ts";
import { type Probe, provenMs, reads, worstOf } from "../probes.ts";
import { minute, withProject } from "../project.ts";
import { runIdOf, seedHistory } from "../seed.ts";
import { openSite } from "../site.ts";
import type { Suite } from "../suite.ts";
import type { Row } from "../table.ts";
import { layeredDag, runs } from "../workloads.ts";

const SMALL_DAGS = 100;
const FILES = Object.assign(
  layeredDag({ ...runs(), name: "large" }),
  ...Array.from({ length: SMALL_DAGS }, (_, nth) => layeredDag({ ...runs(), name: `small_${nth}` })),
);

/** Every command that reads or writes runs, and one of each other family. `round` keeps what they change apart. */
function commands(count: number, round: number): Probe[] {
  const [failed, old] = [minute(7), minute(10 + 10 * round)];
  const fresh = (nth: number): string => minute(count + 10 * round + nth);
  const range = `-s ${minute(0)} -e ${minute(49)}`;
  return [
    ["dags list", "small_99"],
    ["dags list-import-errors -o json", "[]"],
    ["dags next-execution large --now 2020-12-30", "2020"],
    ["dags list-runs large -n 50", "success"],
    ["dags list-runs large --state failed -n 50", runIdOf(count - 43)],
    [`dags list-runs large ${range}`, runIdOf(49)],
    [`dags state large ${failed}`, "failed"],
    ["dags pause small_1", "small_1"],
    ["dags unpause small_1", "small_1"],
    ["dags show large", "t3_0"],
    ["check -o json", "[]"],
    ["why large", "large"],
    [`why large t3_0 --date ${failed}`, "failed"],
    ["tasks list large", "t3_0"],
    [`tasks state large t3_0 ${failed}`, "failed"],
    [`tasks states-for-dag-run large ${failed}`, "failed"],
    [`tasks tries large t3_0 ${failed}`, "failed"],
    [`tasks render large t3_0 ${failed} -o json`, "["],
    [`tasks clear large ${range} --only-failed --dry-run`, "t3_0"],
    ["tasks clear large --only-failed --dry-run", runIdOf(count - 43)],
    [`tasks clear large -t t3_0 --date ${old} -y --wait`, "success"],
    [`tasks output large t3_0 ${old}`, "1"],
    [`tasks logs large t3_0 ${old}`, ""],
    [`tasks mark large failed -t t3_0 --date ${old} -y`, "t3_0"],
    [`run large --date ${fresh(0)}`, "success"],
    [`dags trigger large -l ${fresh(1)}`, "queued"],
    [`backfill create --dag-id large -s ${fresh(2)} -e ${fresh(9)} --wait`, "8"],
    ["backfill list", "large"],
    ["start --until-idle", "Nothing more is due"],
    [`dags delete small_${10 + round} -y`, "small_"],
    [`db clean --before ${minute(3)} --dry-run`, "large"],
    ["db migrate", "is ready"],
    ["audit", "large"],
    ["assets list -o json", "[]"],
    ["callbacks list -o json", "[]"],
    ["pools list", "default_pool"],
    ["variables list -o json", "[]"],
    ["connections list -o json", "[]"],
    ["workers list -o json", "[]"],
    ["users list -o json", "owner"],
  ];
}

type Times = Record<"requests" | "commands", [line: string, ms: number][]>;

/** Half of the runs are of one DAG. */
function timesOver(allRuns: number): Promise<Times> {
  const count = allRuns / 2;
  return withProject(FILES, async (project) => {
    await seedHistory(project, (dagId) => (dagId === "large" ? count : count / SMALL_DAGS));
    const times: Times = { requests: [], commands: [] };
    const site = await openSite(project);
    for (const probe of reads("large", count))
      times.requests.push([probe[0], await medianOf(3, () => provenMs(probe, site.text))]);
    await project.stop();
    for (const [index, [line]] of commands(count, 0).entries()) {
      let round = 0;
      times.commands.push([
        line,
        await medianOf(3, () => provenMs(commands(count, round++)[index] as Probe, project.said)),
      ]);
    }
    return times;
  });
}

export const suite: Suite = async function* () {
  const [small, large] = [await timesOver(1000), await timesOver(1_000_000)];
  for (const kind of ["commands", "requests"] as const) {
    const rows = large[kind].map(
      ([line, value], index): Row => ({
        measure: `\`${line.replace(/\d{4}-\S+/g, "DATE")}\` over 10,000,000 instances`,
        value,
        unit: "ms",
        beside: { name: "10,000 instances", value: small[kind][index]?.[1] as number },
      }),
    );
    yield* worstOf(rows, 4, kind);
  }
};
