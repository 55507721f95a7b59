import { afterAll, beforeAll, expect, test } from "vitest";
import { instanceName } from "../../src/model/runs.ts";
import { openMemoryStore } from "../../src/store/open-store.ts";
import { Rig } from "../support/rig.ts";
import { play, recordedScenarios, type Scenario, scriptOf } from "../support/scenarios.ts";
import { type Answer, ask, obey } from "./asking.ts";

/** What the recordings can hold. Each pattern is of a line that needs no further explanation. */
const ROOTS: Record<string, RegExp> = {
  error: /^\S+ failed( on try \d+)?: Error: boom/,
  thrown: /^\S+ (failed|was skipped)( on try \d+)?: (Error: boom|scripted)$/,
  branch: /was skipped: \S+ chose/,
  short_circuit: /was skipped: \S+ returned false$/,
  rule: /was skipped: it needs (all_failed|one_failed|all_skipped), and .* succeeded$/,
  map_source: /the list that it maps over is empty$/,
  outdated: /has not been cleared since$/,
  no_scheduler: /^no scheduler is running/,
  succeeded: /^run \S+ succeeded/,
};

function expectRooted({ lines, fixes, text, roots }: Answer, cleared: boolean) {
  for (const [index, line] of lines.entries()) {
    const isEnd = (lines[index + 1]?.depth ?? 0) <= line.depth;
    expect(line.root !== null, text).toBe(isEnd);
    if (line.root !== null && !line.text.endsWith("(see above)"))
      expect(line.text, text).toMatch(ROOTS[line.root] ?? /^$/);
  }
  if (!cleared) expect(roots, text).not.toContain("outdated");
  if (roots[0] !== "succeeded") expect(fixes, text).not.toEqual([]);
}

let rig: Rig;
beforeAll(async () => {
  rig = new Rig(await openMemoryStore());
});
afterAll(async () => {
  await rig.kill();
  await rig.store.close();
});

async function expectAllRooted({ id: dagId, steps }: Scenario, step: number) {
  const cleared = steps.slice(0, step + 1).some((one) => one.do !== "run");
  // Only a run that a `run` step has left unfinished is blocked.
  const scope = steps[step].do === "run" ? "all" : null;
  for (const { key, runId } of await rig.runs(dagId)) {
    expectRooted(await ask(rig, { dagId, runId }, scope), cleared);
    for (const instance of await rig.store.instances.list({ runKeys: [key] })) {
      if (instance.state === "success") continue;
      const answer = await ask(rig, { dagId, runId, ...instance }, scope);
      expect(answer.text.startsWith(`${instanceName(instance)} `), answer.text).toBe(true);
      expectRooted(answer, cleared);
    }
  }
}

const scenarios = ["scenarios.jsonl", "differences.jsonl"].flatMap(recordedScenarios);

test.each(scenarios)("$id", async (scenario) => {
  let step = 0;
  // The stricter rule, under which more runs fail.
  for await (const _ of play(rig, scenario, { runOutcome: "all" })) await expectAllRooted(scenario, step++);

  const dagId = scenario.id;
  const mended = scenario.tasks.map((task) => ({ ...task, tries: ["success"], tries_by_date: undefined }));
  const succeed = scriptOf({ ...scenario, tasks: mended });
  rig.script = (request) => succeed({ ...request, mapIndex: -1 });
  await rig.start({ scope: "watched" });
  await rig.do({ type: "watch", runKeys: (await rig.runs(dagId)).map(({ key }) => key), backfillIds: [] });
  // Newest first, so that a command has to reckon with the failures before its run.
  for (const { runId } of (await rig.runs(dagId)).toReversed()) {
    const stateNow = async () => (await rig.store.runs.list({ dagId, runIds: [runId] }))[0]!.state;
    if ((await stateNow()) !== "failed") continue;
    const answer = await ask(rig, { dagId, runId });
    await obey(rig, answer);
    expect(await stateNow(), `${answer.text}\n${answer.advice}\nthen\n${(await ask(rig, { dagId, runId })).text}`).toBe(
      "success",
    );
  }
});
