import { callbackLogKey } from "../model/callbacks.ts";
import { UserError } from "../model/errors.ts";
import type { RunRecord, TryKey } from "../model/runs.ts";
import type { LogPage } from "../model/views.ts";
import type { Context } from "./context.ts";
import { isTryOpen } from "./tries.ts";

const PAGE_BYTES = 1024 * 1024;
const NEWLINE = 10;

/** While more is stored, a page ends with a line, unless one line is longer than it. */
async function pageFrom({ store }: Context, key: TryKey, from: number, live: boolean): Promise<LogPage> {
  const { bytes, cursor, more } = await store.logs.read(key, from, PAGE_BYTES);
  const end = (more && bytes.lastIndexOf(NEWLINE) + 1) || bytes.length;
  return {
    text: Buffer.from(bytes.buffer, bytes.byteOffset, end).toString(),
    cursor: cursor - (bytes.length - end),
    more,
    live,
  };
}

export async function logPage(context: Context, key: TryKey, cursor: number): Promise<LogPage> {
  // Asked before the read, so that no line written just before the end is missed.
  return pageFrom(context, key, cursor, await isTryOpen(context, key));
}

/** All that is stored from `from` on, a page at a time. */
export async function* logPages(context: Context, key: TryKey, from: number): AsyncGenerator<LogPage> {
  let page = await logPage(context, key, from);
  yield page;
  while (page.more) {
    page = await logPage(context, key, page.cursor);
    yield page;
  }
}

export async function callbackLogPage(context: Context, run: RunRecord, id: number, cursor: number): Promise<LogPage> {
  const callback = (await context.store.callbacks.list({ runKey: run.key })).find((other) => other.id === id);
  if (callback === undefined) throw new UserError(`The run ${run.runId} has no callback ${id}.`, "not_found");
  return pageFrom(context, callbackLogKey(callback), cursor, callback.state === "pending");
}
