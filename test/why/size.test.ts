import { expect, test, vi } from "vitest";
import { dagSpec, fail, ok, openRig } from "../support/rig.ts";
import { ask, date, ran } from "./asking.ts";

test("a chain of 10,000 tasks is told in a few lines, waiting or ended", async () => {
  const tasks = Object.fromEntries(Array.from({ length: 10_000 }, (_, n) => [`t${n}`, n === 0 ? [] : [`t${n - 1}`]]));
  const rig = await ran(tasks, { t0: "hold" });
  expect((await ask(rig, { taskId: "t9999", date })).lines).toHaveLength(10);
  await rig.finish("t0", fail);
  const { lines } = await ask(rig, { taskId: "t9999", date });
  expect([lines[4]!.text, lines[9]!.text]).toEqual(["... and so on, through 9991 more", "t0 failed: Error: boom"]);
});

test("a large mapped group is sampled, and each index still has its own answer", async () => {
  const mappings = [{ id: "g", over: { items: Array(1000).fill("1") } }];
  const tasks = { a: { mapping: "g" }, b: { mapping: "g", upstream: ["a"] }, end: ["b"] };
  const rig = await openRig(dagSpec(tasks, { mappings }), undefined, { limits: { maxMapLength: 1000 } });
  await rig.create([date]);
  for (await rig.engine.settled(); rig.running.size > 0; await rig.engine.settled()) {
    for (const [token, { request }] of [...rig.running])
      rig.report(token, request.taskId === "a" && request.mapIndex >= 900 ? fail : ok());
  }
  const list = vi.spyOn(rig.store.instances, "list");
  expect((await ask(rig, { taskId: "b", mapIndex: 950, date })).text).toMatch(/^b\[950\].*\n {2}a\[950\] failed/);
  expect((await ask(rig, { taskId: "end", date })).text).toMatch(/\n {4}a\[900\] failed/);
  expect((await ask(rig, { taskId: "a", date })).text).toMatch(
    /^a is mapped \(100 failed, 900 success\)\n {2}a\[900\]/,
  );
  expect((await ask(rig, { date })).roots).toEqual(["error", "error", "error"]);
  expect(list.mock.settledResults.flatMap(({ value }) => value).length).toBeLessThan(200);
});
