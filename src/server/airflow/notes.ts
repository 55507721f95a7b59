import { z } from "zod";
import type { RunRecord } from "../../model/runs.ts";
import type { Context } from "../../operations/context.ts";

export const note = z.string().max(1000).nullish().describe("Kept in the audit log");

/** Runs and instances have a reason where Airflow's have a note, so a client's note goes to the audit log. */
export async function keepNote(
  { store, clock, actor }: Context,
  text: string | null | undefined,
  { dagId, runId }: RunRecord,
  taskId: string | null = null,
): Promise<void> {
  if (text)
    await store.audit.add({ at: clock.now(), actor, event: "note", dagId, runId, taskId, detail: { note: text } });
}
