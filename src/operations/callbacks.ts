import type { CallbackRecord, CallbackTarget } from "../model/callbacks.ts";
import type { AuditRecord } from "../model/records.ts";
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

/** Those that were given up on, and those that have failed and will be tried again. Newest first. */
export async function failedCallbacks({ store }: Context, limit: number, runKey?: number): Promise<CallbackRecord[]> {
  const failed = await store.callbacks.list({ runKey, states: ["failed"] }, { limit });
  const pending = await store.callbacks.list({ runKey, states: ["pending"] });
  const all = [...failed, ...pending.filter(({ error }) => error !== null)];
  return all.sort((a, b) => b.id - a.id).slice(0, limit);
}

/** As the user declared it: `onFailureCallback`, `deadline`, `onDagRunFailed`. */
export function callbackName(target: CallbackTarget): string {
  if (target.kind === "listener" || target.event === "deadline") return target.event;
  return `on${target.event.charAt(0).toUpperCase()}${target.event.slice(1)}Callback`;
}
