import { expect, test } from "vitest";
import type { TaskSpec } from "../../src/model/spec.ts";
import type { TryOutcome } from "../../src/model/tries.ts";
import { dagSpec, error, fail, ok } from "../support/rig.ts";
import { ask, by, chose, date, HOUR, obey, RUN, ran } from "./asking.ts";

const joined = {
  pick: { kind: "branch" as const },
  left: ["pick"],
  right: ["pick"],
  join: ["left", "right"],
  publish: ["join"],
};

test("a join after a branch", async () => {
  const rig = await ran(joined, { pick: chose(["left"]) });
  const { text, advice } = await ask(rig, { taskId: "publish", date });
  expect([text, ...advice].join("\n")).toBe(`publish was skipped: it needs all_success, and join was skipped
  join was skipped: it needs all_success, and right was skipped
    right was skipped: pick chose left
To run join after either path, give it triggerRule: "none_failed_min_one_success".`);
  expect((await ask(rig, { date })).text).toMatch(/succeeded: 2 of 5 tasks ran\n {2}publish was skipped/);

  rig.script = by({ pick: chose(["left", "right"]) });
  await obey(rig, await ask(rig, { taskId: "right", date }));
  expect((await rig.states()).publish).toBe("success");
});

test("a YAML DAG's options are spelt its way", async () => {
  const rig = await ran(joined, { pick: chose(["left"]) }, { place: { file: "d.dag.yaml", line: 1, column: 1 } });
  expect((await ask(rig, { taskId: "join", date })).advice[0]).toContain("trigger_rule:");
});

const failed = (more: object): TryOutcome => ({ kind: "failed", error, ...more });
test.each<[string, Partial<TaskSpec>, TryOutcome, RegExp, RegExp]>([
  [
    "error",
    {},
    failed({ error: { ...error, place: { file: "d.ts", line: 7 } } }),
    /a failed: Error: boom, at d.ts:7$/,
    /tasks logs d a/,
  ],
  ["thrown", {}, { kind: "skipped", reason: "no file" }, /a was skipped: no file$/, /-t \^a\$ --downstream/],
  [
    "policy",
    { retries: 2 },
    failed({ decision: { action: "fail", reason: "denied" } }),
    /denied.*says not to retry/,
    /retryPolicy/,
  ],
  ["timeout", {}, failed({ timedOut: true }), /a failed/, /raise its executionTimeout/],
  ["lost", { maxLostReruns: 0 }, { kind: "lost", reason: "w1 died" }, /lost: w1 died/, /maxLostReruns/],
  [
    "sensor_timeout",
    { sensor: { pokeIntervalMs: 1, timeoutMs: 0, softFail: true } },
    { kind: "not_ready" },
    /at its timeout/,
    /its timeout/,
  ],
  ["short_circuit", { kind: "short_circuit" }, chose(false), /b was skipped: a returned false$/, /-t \^a\$/],
])("%s", async (root, a, outcome, line, fix) => {
  const answer = await ask(await ran({ a, b: ["a"] }, { a: outcome }), { taskId: "b", date });
  expect(answer).toMatchObject({ roots: [root], text: expect.stringMatching(line) });
  expect(answer.advice.join("\n")).toMatch(fix);
});

test("a handler that was not needed", async () => {
  const rig = await ran({ a: [], alert: { upstream: ["a"], triggerRule: "one_failed" } });
  expect(await ask(rig, { taskId: "alert", date })).toMatchObject({
    roots: ["rule"],
    text: expect.stringContaining("a succeeded"),
  });
});

const guarded: Parameters<typeof dagSpec>[0] = {
  up: { kind: "setup" },
  work: { upstream: ["up"], triggerRule: "all_done" },
  down: { kind: "teardown", upstream: ["up", "work"], setups: ["up"], triggerRule: "all_done_setup_success" },
};

test("a failed setup", async () => {
  const { text } = await ask(await ran(guarded, { up: fail }), { taskId: "work", date });
  expect(text).toBe("work is upstream_failed: its setup up failed\n  up failed: Error: boom");
});

test("work that failed before its teardown runs again with its setup", async () => {
  const rig = await ran(guarded, { work: fail });
  rig.script = () => ok();
  await obey(rig, await ask(rig, { date }));
  expect(rig.ran().slice(3)).toEqual(["up", "work", "down"]);
});

test("work that needs what its teardown removed can start again from the setup", async () => {
  const rig = await ran({ up: guarded.up!, fill: ["up"], work: ["fill"], down: guarded.down! }, { work: fail });
  const answer = await ask(rig, { date });
  const wider = answer.fixes.at(-2)!;
  expect(wider.advice).toContain("removed what fill made");
  expect(wider.command).not.toContain("--yes");
  rig.script = () => ok();
  await obey(rig, { ...answer, fixes: [wider] });
  expect(rig.ran().slice(4)).toEqual(["up", "fill", "work", "down"]);
  expect((await ask(await ran(guarded, { work: fail }), { date })).fixes).toHaveLength(2);
});

test("a date or a run id in the task's place", async () => {
  const rig = await ran({ a: [] }, { a: fail });
  for (const taskId of [date, RUN]) expect(await ask(rig, { taskId })).toEqual(await ask(rig, { date }));
});

test("a failure that task catch-up has made up for", async () => {
  const rig = await ran({ a: { taskCatchup: true } }, { a: fail });
  expect((await ask(rig, { date })).text).not.toContain("caught up");
  rig.script = () => ok();
  await rig.run(["2026-03-10"]);
  expect((await ask(rig, { date })).text).toMatch(/caught up since: its try in manual__2026-03-10/);

  // The 10th ran before the 8th was there to cover.
  rig.script = () => fail;
  await rig.run(["2026-03-08"]);
  expect((await ask(rig, { date: "2026-03-08" })).text).not.toContain("caught up");
});

test("a list that is empty, or none", async () => {
  const mappings = [{ id: "each", over: { taskId: "list", path: [] } }];
  const tasks = { list: [], each: { upstream: ["list"], mapping: "each" } };
  expect((await ask(await ran(tasks, { list: ok([]) }, { mappings }), { taskId: "each", date })).text).toMatch(
    /is empty$/,
  );
  const rig = await ran(tasks, { list: ok(7) }, { mappings });
  rig.script = by({ list: ok([1]) });
  await obey(rig, await ask(rig, { date }));
  expect(await rig.runStates()).toEqual(["success"]);
});

test("dagrunTimeout", async () => {
  const rig = await ran({ a: [], b: ["a"] }, { a: "hold" }, { dagrunTimeoutMs: HOUR });
  await rig.pass("2h");
  const answer = await ask(rig, { date });
  expect(answer.text).toMatch(/failed: it passed its dagrunTimeout of 1h\n {2}a failed/);
  expect(answer.advice).toContain("If runs need longer, raise dagrunTimeout.");
});

test("a mark, and a run that was marked with nothing failed", async () => {
  const rig = await ran({ a: [] });
  await rig.do({ type: "mark_run", dagId: "d", runId: RUN, state: "failed" });
  expect(await ask(rig, { date })).toMatchObject({
    roots: ["mark"],
    advice: [`tasks mark d success --run-id ${RUN} --yes`],
  });
  await rig.mark("a", "skipped");
  expect((await ask(rig, { taskId: "a", date })).text).toBe("a was skipped: marked skipped by tester");
});

test("a task left behind by a clear, in a DAG that is paused", async () => {
  const rig = await ran({ a: [], b: ["a"] }, { a: fail });
  rig.script = () => ok();
  await rig.clear(["a"]);
  await rig.do({ type: "pause", dagId: "d", paused: true });
  expect(await ask(rig, { date })).toMatchObject({
    roots: ["outdated"],
    advice: ["dags unpause d", expect.stringContaining("--only-failed")],
  });
});

test("a task that came or went with new code", async () => {
  const rig = await ran({ a: [], old: [] });
  await rig.define(dagSpec({ a: [], fresh: [] }));
  expect((await ask(rig, { taskId: "fresh", date })).text).toMatch(/not in run/);
  await rig.clear(["a"]);
  expect((await ask(rig, { taskId: "old", date })).roots).toEqual(["removed"]);
  await expect(ask(rig, { taskId: "frseh", date })).rejects.toThrow('Did you mean "fresh"');
});

test("the command for a task that is newer than its run selects that task alone", async () => {
  const rig = await ran({ a: [] }, {});
  await rig.define(dagSpec({ a: [], "load.eu": [], load_eu: [] }));
  const [advice] = (await ask(rig, { taskId: "load.eu", date })).advice;
  expect(advice).toContain("-t ^load\\.eu$");
});
