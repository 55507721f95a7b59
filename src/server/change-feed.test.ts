import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { emptyChangeSet } from "../model/store.ts";
import { systemClock } from "../model/time/clock.ts";
import { ChangeFeed } from "./change-feed.ts";
import { PendingChanges } from "./pending-changes.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function feedOf(leads: boolean) {
  const hooks = new Map<string, (...given: any[]) => void>();
  const hook = (name: string, listener: any) => hooks.set(name, listener) && (() => hooks.delete(name));
  const store = { onHint: hook, leader: async () => undefined };
  const feed = new ChangeFeed({
    store,
    clock: systemClock,
    onCommit: (listener) => hook("commit", listener),
    leads: () => leads,
    trouble: () => null,
  });
  const notices: any[] = [];
  const stop = feed.listen((notice) => notices.push(notice));
  const commit = (runKey: number) => hooks.get("commit")!({ ...emptyChangeSet(), instances: [{ runKey }] });
  return { hooks, notices, stop, commit };
}

test("the first change goes out at once, and the next ones together after 100 ms", async () => {
  const { notices, commit, hooks } = feedOf(true);
  commit(1);
  await vi.advanceTimersByTimeAsync(0);
  for (const runKey of [2, 3, 2]) commit(runKey);
  hooks.get("commits")!();
  await vi.advanceTimersByTimeAsync(99);
  expect(notices).toMatchObject([{ runKeys: [1] }]);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(notices).toMatchObject([{ runKeys: [1] }, { runKeys: [2, 3], everything: false }]);
});

test("another process's work is announced by its hint, and without one within 10 s", async () => {
  const { notices, hooks } = feedOf(false);
  hooks.get("commits")!();
  await vi.advanceTimersByTimeAsync(0);
  expect(notices).toMatchObject([{ everything: true }]);
  await vi.advanceTimersByTimeAsync(10_100);
  expect(notices).toHaveLength(2);
});

test("with no listener, nothing is hooked or timed", async () => {
  const { hooks, stop, commit } = feedOf(true);
  await vi.advanceTimersByTimeAsync(0);
  commit(1);
  stop();
  expect([hooks.size, vi.getTimerCount()]).toEqual([0, 0]);
});

test("what waits for a client that does not read stays one small notice", () => {
  const pending = new PendingChanges();
  for (let key = 0; key < 100_000; key++) pending.add({ runKeys: [key], dagIds: [`dag_${key}`] });
  expect([pending.take(), pending.take()]).toEqual([
    { everything: true, runKeys: [], dagIds: [], topics: [] },
    undefined,
  ]);
});
