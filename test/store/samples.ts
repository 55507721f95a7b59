import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import type { RunRecord } from "../../src/model/runs.ts";
import { type ChangeSet, emptyChangeSet, type Store } from "../../src/model/store.ts";
import { openStore, type StoreOptions } from "../../src/store/open-store.ts";
import { LEADER } from "./records.ts";

export * from "./records.ts";

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "millrace-store-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function commit(store: Store, changes: Partial<ChangeSet>): Promise<void> {
  return store.commit({ ...emptyChangeSet(), ...changes });
}

export function keysOf(runs: RunRecord[]): number[] {
  return runs.map(({ key }) => key);
}

export async function logText(store: Store, runKey: number, taskId = "a"): Promise<string> {
  const { bytes } = await store.logs.read({ runKey, taskId, mapIndex: -1, tryNumber: 1 }, 0, Infinity);
  return Buffer.from(bytes).toString();
}

export function log(store: Store, runKey: number, text: string, taskId = "a"): Promise<void> {
  return store.logs.append({ runKey, taskId, mapIndex: -1, tryNumber: 1 }, Buffer.from(text));
}

/** Closed when the test ends. */
export async function opened(options: Partial<StoreOptions> = {}): Promise<Store> {
  const store = await openStore({ ...options, home: options.home ?? scratchFolder() });
  onTestFinished(() => store.close());
  return store;
}

export async function leading(options: Partial<StoreOptions> = {}): Promise<Store> {
  const store = await opened(options);
  await vi.waitUntil(() => store.tryLead(LEADER), { timeout: 60_000 });
  return store;
}
