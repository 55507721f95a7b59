import { z } from "zod";
import type { RunRecord } from "../../model/runs.ts";
import { audit } from "../../operations/audit.ts";
import type { Context } from "../../operations/context.ts";

export const note = z.string().max(1000).nullish().describe("Kept in the audit log");

/** Runs and instances have a reason where Airflow's have a note, so a client's note goes to the audit log. */
export async function keepNote(
  context: Context,
  text: string | null | undefined,
  { dagId, runId }: RunRecord,
  taskId: string | null = null,
): Promise<void> {
  if (text) await audit(context, "note", { note: text }, { dagId, runId, taskId });
}
