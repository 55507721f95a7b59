import { elapsedMs, percentile } from "./measure.ts";
import { runIdOf } from "./seed.ts";
import type { Row } from "./table.ts";

/** A command or a request, and a text that shows in its answer only if it did its work. */
export type Probe = [line: string, proof: string];

export async function provenMs([line, proof]: Probe, ask: (line: string) => Promise<string>): Promise<number> {
  let answer = "";
  const ms = await elapsedMs(async () => {
    answer = await ask(line);
  });
  if (!answer.includes(proof)) throw new Error(`${line} did not answer with ${proof}:\n${answer.slice(0, 500)}`);
  return ms;
}

/** The few slowest rows, and then the median one of the rest. */
export function worstOf(rows: Row[], count: number, restName: string): Row[] {
  const rest = rows.toSorted((a, b) => b.value - a.value);
  const worst = rest.splice(0, count);
  const median = percentile(
    rest.map(({ value }) => value),
    0.5,
  );
  return [
    ...worst,
    {
      ...(rest.find(({ value }) => value === median) as Row),
      measure: `Median of the other ${rest.length} ${restName}`,
    },
  ];
}

/** What the UI and scripts read of a seeded history, in which the DAG has `runs` runs and the task `t1_0`. */
export function reads(dagId: string, runs: number): Probe[] {
  const ui = `GET /ui/dags/${dagId}`;
  const [own, all] = [`GET /api/v2/dags/${dagId}/dagRuns`, "GET /api/v2/dags/~/dagRuns"];
  const run = encodeURIComponent(runIdOf(7));
  const total = `"total_entries":${runs}}`;
  const [task, failed] = ['"task_id":"t', '"state":"failed"'];
  return [
    ["GET /ui/home", runIdOf(runs - 1)],
    [ui, "t1_0"],
    [`${ui}/grid`, `"total":${runs},`],
    [`${ui}/grid?limit=365`, `"total":${runs},`],
    [`${ui}/grid?state=failed`, failed],
    [`${ui}/runs/${run}`, `"offset":${runs - 8}`],
    [`${ui}/runs/${run}/instances`, failed],
    [`${ui}/runs/${run}/tasks/t1_0`, "success"],
    [`${ui}/tasks/t1_0/history`, runIdOf(runs - 1)],
    ["GET /api/v2/dags", "small_1"],
    ["GET /api/v2/dagStats", dagId],
    [own, total],
    [`${own}?order_by=-logical_date`, total],
    [`${own}?order_by=-start_date`, total],
    [`${own}?state=failed`, failed],
    [all, runIdOf(0)],
    [`${all}?state=failed&order_by=-logical_date`, failed],
    [`${own}/${run}/taskInstances`, task],
    [`${own}/~/taskInstances`, task],
    [`${own}/~/taskInstances?state=failed`, failed],
    [`${own}/~/taskInstances?task_id=t1_0`, total],
    [`${all}/~/taskInstances`, task],
    [`${all}/~/taskInstances?state=failed`, failed],
    [`${all}/~/taskInstances?state=running`, '"total_entries":0'],
    [`${all}/~/taskInstances?order_by=-logical_date`, task],
    [`${all}/~/taskInstances?order_by=-start_date`, task],
    ["GET /metrics", "millrace_"],
  ];
}
