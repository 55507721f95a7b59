import type { AuditRecord } from "../model/records.ts";
import type { JsonObject } from "../model/spec.ts";
import type { Page } from "../model/store.ts";
import type { Context } from "./context.ts";

/** Newest first. A DAG that was deleted keeps its lines, so its id is not checked. */
export function auditLog(
  { store }: Context,
  filter: { dagId?: string; runId?: string },
  page?: Page,
): Promise<(AuditRecord & { id: number })[]> {
  return store.audit.list(filter, page);
}

/** For a change that does not pass through the engine, which writes its own lines. */
export function audit(
  { store, clock, actor }: Context,
  event: string,
  detail: JsonObject,
  about?: Pick<AuditRecord, "dagId" | "runId" | "taskId">,
): Promise<void> {
  return store.audit.add({ at: clock.now(), actor, event, dagId: null, runId: null, taskId: null, ...about, detail });
}
