import type { Plan } from "../model/commands.ts";
import { instanceName } from "../model/runs.ts";
import { confirm } from "./confirm.ts";
import { type Format, printRows, timeField } from "./rows.ts";
import { note, type Span } from "./terminal.ts";
import { counted, stateStyle } from "./wording.ts";

const MOST_RUNS = 10;
const MOST_INSTANCES = 20;

/** A clear or a mark. The sentences get the selection's size: `3 task instances in 1 run`. */
interface Change {
  question(what: string): string;
  done(what: string): string;
  preview(): Promise<Plan>;
  apply(): Promise<Plan>;
}

function sizeOf({ runs }: Plan): string {
  const instances = runs.reduce((total, run) => total + run.instances.length, 0);
  return `${counted(instances, "task instance")} in ${counted(runs.length, "run")}`;
}

function showSelection({ runs }: Plan): void {
  const more = (count: number, noun: string): string => `and ${counted(count, `more ${noun}`)}`;
  for (const { runId, instances } of runs.slice(0, MOST_RUNS)) {
    const names = instances
      .slice(0, MOST_INSTANCES)
      .flatMap((one, index): Span[] => [
        `${index > 0 ? "," : ""} ${instanceName(one)} `,
        [stateStyle(one.state), `(${one.state})`],
      ]);
    const rest = instances.length - MOST_INSTANCES;
    note(["bold", `  ${runId}:`], ...names, rest > 0 ? ` ${more(rest, "instance")}` : "");
  }
  if (runs.length > MOST_RUNS) note(`  ${more(runs.length - MOST_RUNS, "run")}; --dry-run lists them all`);
}

function showWarnings({ warnings, emptyBecause }: Plan): void {
  for (const { message } of warnings) note(["yellow", "warning: "], message);
  if (emptyBecause !== null) note(`Nothing is selected. ${emptyBecause}`);
}

/** Previews, asks and applies, as the options say. Resolves to what was changed. */
export async function carryOut(
  { dagId, yes, dryRun, output }: { dagId: string; yes: boolean; dryRun: boolean; output: Format },
  change: Change,
): Promise<Pick<Plan, "runs">> {
  if (dryRun) {
    const plan = await change.preview();
    const rows = plan.runs.flatMap(({ runId, logicalDate, instances }) =>
      instances.map(({ taskId, mapIndex, state }) => ({
        dag_id: dagId,
        run_id: runId,
        logical_date: timeField(logicalDate),
        task_id: taskId,
        map_index: mapIndex,
        state,
      })),
    );
    await printRows(output, rows, { columns: ["run_id", "task_id", "map_index", "state"], empty: "" });
    showWarnings(plan);
    if (rows.length > 0) note(`That is ${sizeOf(plan)}. Nothing was changed.`);
    return { runs: [] };
  }
  const plan = await (yes ? change.apply() : change.preview());
  showSelection(plan);
  showWarnings(plan);
  if (plan.runs.length === 0) return plan;
  await confirm(change.question(sizeOf(plan)), yes);
  const applied = yes ? plan : await change.apply();
  note(change.done(sizeOf(applied)));
  return applied;
}
