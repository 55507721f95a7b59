import type { ClearRequest, Plan } from "../model/commands.ts";
import { UserError } from "../model/errors.ts";
import { planClear } from "../rules/clear-plan.ts";
import type { Context } from "./context.ts";
import { resolveSelection, type SelectionInput } from "./selection.ts";
import { runsWithLiveTries, untilStopped } from "./stopping.ts";

export type ClearInput = SelectionInput & Pick<ClearRequest, "onlyFailed" | "onlyRunning" | "resetOnce">;

function clearRequest(context: Context, input: ClearInput): Promise<ClearRequest> {
  if (input.onlyFailed && input.onlyRunning) {
    throw new UserError("No task is both failed and running. Choose only the failed, or only the running.");
  }
  return resolveSelection(context, input);
}

/** What `clearTasks` would do now. */
export async function previewClear(context: Context, input: ClearInput): Promise<Plan> {
  return planClear(context.store, await clearRequest(context, input));
}

export async function clearTasks(context: Context, input: ClearInput): Promise<Plan> {
  const plan = await context.send({ ...(await clearRequest(context, input)), type: "clear" });
  await untilStopped(context, runsWithLiveTries(plan));
  return plan;
}
