import { UserError } from "../model/errors.ts";
import { type InstanceRecord, instanceName, type RunRecord, type TryKey, type TryRecord } from "../model/runs.ts";
import { isLive } from "../model/states.ts";
import type { Context } from "./context.ts";
import { findTask, versionOf } from "./dags.ts";

const LOG_PAGE_BYTES = 256 * 1024;

/** `mapIndex` may be left out for a task with one instance. */
export async function findInstance(
  context: Context,
  run: RunRecord,
  taskId: string,
  mapIndex?: number,
): Promise<InstanceRecord> {
  const filter = { runKeys: [run.key], taskIds: [taskId] };
  const [instance, another] = await context.store.instances.list({ ...filter, mapIndex }, { limit: 2 });
  if (instance !== undefined && another === undefined) return instance;
  const last = (await context.store.instances.list(filter)).at(-1);
  if (last === undefined) findTask((await versionOf(context, run.version)).spec, taskId);
  const lastIndex = last?.mapIndex ?? -1;
  const has = lastIndex < 0 ? "has no mapped instances" : `has map indexes 0 to ${lastIndex}`;
  if (another !== undefined)
    throw new UserError(`Task "${taskId}" ${has} in ${run.runId}. Choose one with --map-index.`);
  throw new UserError(`Task "${taskId}" ${has} in ${run.runId}, so there is none at ${mapIndex}.`, "not_found");
}

/** Every try that an instance has had, oldest first. */
export async function triesOf({ store }: Context, instance: InstanceRecord): Promise<TryRecord[]> {
  const earlier = await store.instances.earlierTries(instance);
  const holdsLatest = instance.tryNumber === 0 || earlier.at(-1)?.tryNumber === instance.tryNumber;
  return holdsLatest ? earlier : [...earlier, instance];
}

/** The latest when `tryNumber` is left out. */
export async function findTry(context: Context, instance: InstanceRecord, tryNumber?: number): Promise<TryRecord> {
  const tries = await triesOf(context, instance);
  const found = tries.find((one) => one.tryNumber === (tryNumber ?? instance.tryNumber));
  if (found !== undefined) return found;
  const name = instanceName(instance);
  const why = instance.reason === null ? "" : ` (${instance.reason})`;
  throw new UserError(
    tries.length === 0
      ? `Task "${name}" has had no try. Its state is ${instance.state}${why}.`
      : `Task "${name}" has no try ${tryNumber}. Its latest is try ${instance.tryNumber}.`,
    "not_found",
  );
}

/** Whether a try may still add to its log. One that is rescheduled goes on under the same number. */
export async function isTryOpen({ store }: Context, { runKey, taskId, mapIndex, tryNumber }: TryKey): Promise<boolean> {
  const [instance] = await store.instances.list({ runKeys: [runKey], taskIds: [taskId], mapIndex });
  if (instance?.tryNumber !== tryNumber) return false;
  const betweenPokes = instance.state === "up_for_reschedule" || (instance.ledger?.reschedules ?? 0) > 0;
  return isLive(instance.state) || (betweenPokes && ["up_for_reschedule", "scheduled"].includes(instance.state));
}

/** A log from its start. With `follow`, it goes on until the try ends, no engine is left, or `signal` aborts. */
export async function* readLog(
  context: Context,
  key: TryKey,
  { follow = false, signal }: { follow?: boolean; signal?: AbortSignal } = {},
): AsyncGenerator<Uint8Array> {
  let page: { bytes: Uint8Array; cursor: number; more: boolean } = { bytes: new Uint8Array(), cursor: 0, more: true };
  let open = follow;
  while ((page.more || open) && !signal?.aborted) {
    await context.until(async () => {
      // Asked before the read, so that no line written just before the end is missed.
      open &&= (await isTryOpen(context, key)) && (await context.store.leader()) !== undefined;
      page = await context.store.logs.read(key, page.cursor, LOG_PAGE_BYTES);
      return page.bytes.length > 0 || !open;
    }, signal);
    if (page.bytes.length > 0) yield page.bytes;
  }
}
