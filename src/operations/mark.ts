import type { MarkRequest, Plan } from "../model/commands.ts";
import type { RunRecord } from "../model/runs.ts";
import { planMark } from "../rules/mark-plan.ts";
import type { Context } from "./context.ts";
import { runById } from "./runs.ts";
import { resolveSelection, type SelectionInput } from "./selection.ts";
import { runsWithLiveTries, untilStopped } from "./stopping.ts";

export type MarkInput = SelectionInput & Pick<MarkRequest, "state">;

/** What `markTasks` would do now. */
export async function previewMark(context: Context, input: MarkInput): Promise<Plan> {
  return planMark(context.store, await resolveSelection(context, input));
}

export async function markTasks(context: Context, input: MarkInput): Promise<Plan> {
  const plan = await context.send({ ...(await resolveSelection(context, input)), type: "mark_tasks" });
  await untilStopped(context, runsWithLiveTries(plan));
  return plan;
}

export async function markRun(
  context: Context,
  dagId: string,
  runId: string,
  state: "success" | "failed",
): Promise<RunRecord> {
  const { key } = await runById(context, dagId, runId);
  await context.send({ type: "mark_run", dagId, runId, state });
  await untilStopped(context, [key]);
  return runById(context, dagId, runId);
}
