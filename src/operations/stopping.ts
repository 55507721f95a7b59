import type { Plan } from "../model/commands.ts";
import { isLive, LIVE_STATES } from "../model/states.ts";
import type { Context } from "./context.ts";

/** A clear or a mark of a live try takes effect when its process is gone. This waits for that. */
export async function untilStopped(context: Context, runKeys: number[]): Promise<void> {
  if (runKeys.length === 0) return;
  await context.until(async () => {
    // With no engine there is no one to wait for: the next one finishes the stop.
    if ((await context.store.leader()) === undefined) return true;
    const live = await context.store.instances.list({ runKeys, states: [...LIVE_STATES] });
    return live.every(({ state, ledger }) => state !== "restarting" && ledger?.afterStop === undefined);
  });
}

export function runsWithLiveTries(plan: Plan): number[] {
  return plan.runs.filter((run) => run.instances.some(({ state }) => isLive(state))).map(({ key }) => key);
}
