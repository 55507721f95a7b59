import type { CallbackRecord, CallbackTarget } from "../model/callbacks.ts";
import type { Context } from "./context.ts";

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
