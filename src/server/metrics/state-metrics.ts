import type { Context } from "../../operations/context.ts";
import { importErrors } from "../../operations/dags.ts";
import { schedulerHealth } from "../../operations/overview.ts";
import { listPools, openSlots, type PoolUsage } from "../../operations/pools.ts";
import { numbersText } from "./prometheus-text.ts";

const MOST_POOL_LABELS = 500;

const POOL_GAUGES: Record<string, [help: string, value: (pool: PoolUsage) => number]> = {
  open: ["Free slots of a pool.", openSlots],
  running: ["Slots held by running tries.", ({ running }) => running],
  queued: ["Slots held by tries on their way to a process.", ({ queued }) => queued],
  scheduled: ["Slots that waiting tasks want.", ({ scheduled }) => scheduled],
};

/** Gauges, read from the store: every server of an installation gives the same. */
export async function stateMetricsText(context: Context, trouble: string | null): Promise<string> {
  const { store } = context;
  const pools = (await listPools(context)).slice(0, MOST_POOL_LABELS);
  const gauges: [name: string, help: string, value: number][] = [
    [
      "airflow_dagbag_size",
      "DAGs that a file defines.",
      (await store.catalog.dags()).filter(({ stale }) => !stale).length,
    ],
    [
      "airflow_dag_processing_import_errors",
      "Problems that keep DAGs from loading.",
      (await importErrors(context)).length,
    ],
    ["airflow_scheduler_dagruns_running", "Runs that are running.", await store.runs.count({ states: ["running"] })],
    [
      "millrace_scheduler_healthy",
      "1 while a scheduler leads and can commit.",
      Number((await schedulerHealth(context, trouble)).healthy),
    ],
  ];
  return [
    ...Object.entries(POOL_GAUGES).map(([kind, [help, value]]) =>
      numbersText(
        "gauge",
        { name: `airflow_pool_${kind}_slots`, help, label: "pool_name" },
        pools.map((pool) => [pool.name, value(pool)]),
      ),
    ),
    ...gauges.map(([name, help, value]) => numbersText("gauge", { name, help }, [[null, value]])),
  ].join("");
}
