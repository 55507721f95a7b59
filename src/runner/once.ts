import { messageOf } from "../model/errors.ts";
import type { TryRequest } from "../model/tries.ts";
import { decodeValue, type EncodedValue, encodeList, encodeValue } from "../model/values.ts";
import type { TaskContext } from "../sdk/context.ts";
import { FailTask } from "../sdk/endings.ts";
import { storable } from "../sdk/storable.ts";
import type { TryHost } from "./try-host.ts";

/** A list of the one result, or else why it could not be kept: the effect has happened either way. */
function recordOf(key: string, result: unknown, host: TryHost): EncodedValue {
  try {
    return encodeList([storable(result, "its result", host)]);
  } catch (error) {
    return encodeValue(`once("${key}") finished in an earlier try, but ${messageOf(error)}`);
  }
}

/** Most callers ignore what a client's `send` returns. One that uses a result that is gone must not get `undefined`. */
function resultOf(record: EncodedValue): unknown {
  const kept = decodeValue(record);
  if (Array.isArray(kept)) return kept[0];
  const refuse = (): never => {
    throw new FailTask(String(kept));
  };
  return new Proxy({}, { get: (_, key) => (key === "then" ? undefined : refuse()), has: refuse, ownKeys: refuse });
}

export function onceOf({ runKey, taskId, mapIndex, reschedules }: TryRequest, host: TryHost): TaskContext["once"] {
  const started = new Map<string, Promise<unknown>>();

  async function perform(key: string, effect: () => unknown): Promise<unknown> {
    const entry = { runKey, taskId, mapIndex, key };
    const earlier = await host.services.onceResult(entry);
    if (earlier !== null) {
      // A sensor would say so at every poke.
      if (!reschedules) host.write(`once("${key}") finished in an earlier try, and does not run again.\n`);
      return resultOf(earlier);
    }
    let result: unknown;
    try {
      result = await effect();
    } catch (error) {
      started.delete(key);
      throw error;
    }
    await host.services.rememberOnce({ ...entry, result: recordOf(key, result, host) });
    return result;
  }

  return <T>(key: string, effect: () => T) => {
    if (typeof key !== "string" || typeof effect !== "function") {
      return Promise.reject(new FailTask('once takes a name and a function: once("send", () => ...).'));
    }
    const result = started.get(key) ?? perform(key, effect);
    started.set(key, result);
    return result as Promise<Awaited<T>>;
  };
}
