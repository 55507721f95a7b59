import { describe, expect, test } from "vitest";
import { decodeValue } from "../../src/model/values.ts";
import { DAY, dagSpec, fail, ok, openRig, time } from "../support/rig.ts";

const days = ["2026-03-09", "2026-03-10", "2026-03-11", "2026-03-12"];
const dayOf = (at: number) => (at - time(days[0]!)) / DAY;
const first = { from: time(days[0]!), to: time(days[0]!) };

describe("dependsOnPast", () => {
  const failsOnDayOne = ({ logicalDate, tryNumber }: any) =>
    dayOf(logicalDate) === 0 && tryNumber === 1 ? fail : ok();

  test("says what it waits for, and never keeps that run from its slot", async () => {
    const rig = await openRig(dagSpec({ a: { dependsOnPast: true } }, { maxActiveRuns: 1 }), failsOnDayOne);
    await rig.run(days.slice(0, 3));
    await rig.engine.idle();
    expect(await rig.runStates()).toEqual(["failed", "running", "queued"]);
    expect((await rig.instances(1)).a?.reason).toMatch(
      /^dependsOnPast: a failed in the earlier run manual__2026-03-09/,
    );
    await rig.clear(["a"], first);
    expect(await rig.runStates()).toEqual(["success", "success", "success"]);
  });

  test.each(["marked", "deleted"])("goes on when what it waits for is %s", async (how) => {
    const rig = await openRig(dagSpec({ a: { dependsOnPast: true } }), failsOnDayOne);
    const [{ runId }] = (await rig.run(days.slice(0, 2))) as any;
    if (how === "marked") await rig.mark("a", "success", first);
    else await rig.do({ type: "delete_run", dagId: "d", runId });
    expect((await rig.runStates()).at(-1)).toBe("success");
  });

  test("ignores side runs, both ways", async () => {
    const rig = await openRig(dagSpec({ a: { dependsOnPast: true } }), ({ logicalDate }) =>
      dayOf(logicalDate) % 2 ? ok() : fail,
    );
    const side = (day: number) => ({
      tick: { start: time(days[day]!), end: time(days[day]!), runAfter: 0 },
      side: true,
      runId: `side${day}`,
    });
    await rig.do({ type: "create_runs", dagId: "d", runs: [side(0)], conf: null, watch: true });
    await rig.run(days.slice(1, 3));
    await rig.do({ type: "create_runs", dagId: "d", runs: [side(3)], conf: null, watch: true });
    expect(await rig.runStates()).toEqual(["failed", "success", "failed", "success"]);
  });
});

describe("task catch-up", () => {
  const spec = dagSpec({
    extract: [],
    transform: { upstream: ["extract"], inputs: { rows: { taskId: "extract", path: [] } }, taskCatchup: true },
    load: { upstream: ["transform"], taskCatchup: true },
  });
  const windows = (requests: any[], id: string) =>
    requests.filter(({ taskId }) => taskId === id).map(({ window }) => [dayOf(window.start), dayOf(window.end)]);

  test("takes turns, covers failures and skips, and gets an input for each run", async () => {
    const outcomes = [ok(), fail, { kind: "skipped", reason: "" } as const, ok()];
    const rig = await openRig(spec, ({ taskId, logicalDate }) =>
      taskId === "transform" ? outcomes[dayOf(logicalDate)] : ok(dayOf(logicalDate)),
    );
    rig.pick = (count) => count - 1;
    await rig.run(days);
    expect(windows(rig.requests, "transform")).toEqual([
      [0, 1],
      [1, 2],
      [1, 3],
      [1, 4],
    ]);
    expect(windows(rig.requests, "load")).toEqual([
      [0, 1],
      [1, 4],
    ]);
    expect(decodeValue(rig.requests.findLast(({ taskId }) => taskId === "transform")?.inputs?.extract)).toEqual([
      1, 2, 3,
    ]);
    expect((await rig.instances(3)).transform?.report?.window).toEqual({
      start: time(days[1]!),
      end: time(days[3]!) + DAY,
    });
  });

  test("a mapped task also gets the items of the runs that it missed, each once", async () => {
    const lists = [["a", "both"], undefined, ["b", "both"], ["c"]];
    const each = { upstream: ["list"], mapping: "each", taskCatchup: true };
    const mappings = [{ id: "each", over: { taskId: "list", path: [] } }];
    const rig = await openRig(dagSpec({ list: [], each }, { mappings }), ({ taskId, logicalDate }) => {
      const day = dayOf(logicalDate);
      if (taskId === "list") return day === 1 ? fail : ok(lists[day]);
      return day === 0 ? fail : ok();
    });
    await rig.run(days);
    const items = rig.requests.flatMap(({ logicalDate, item }) =>
      item ? `${dayOf(logicalDate)} ${decodeValue(item)}` : [],
    );
    expect(items).toEqual(["0 a", "0 both", "2 b", "2 both", "2 a", "3 c"]);
  });

  test("a window holds its own interval, though a run of another schedule reaches past it", async () => {
    const tasks = { a: { taskCatchup: true } };
    const rig = await openRig(dagSpec(tasks, { schedule: { kind: "cron", expression: "0 0 * * 1" } }));
    await rig.run([days[0]!]);
    await rig.define(dagSpec(tasks));
    await rig.run([days[1]!]);
    expect(windows(rig.requests, "a").at(-1)).toEqual([1, 2]);
  });

  test("marking success covers, and its preview says so", async () => {
    const rig = await openRig(spec, ({ taskId, logicalDate }) =>
      taskId === "transform" && dayOf(logicalDate) === 0 ? fail : ok(),
    );
    await rig.run([days[0]!]);
    expect((await rig.mark("transform", "success")).warnings).toMatchObject([{ code: "covers_window" }]);
    await rig.run([days[1]!]);
    expect(windows(rig.requests, "transform").at(-1)).toEqual([1, 2]);
  });

  test("a task that never succeeded starts from the first run that had it", async () => {
    const rig = await openRig(dagSpec({ extract: [] }), ({ taskId }) => (taskId === "transform" ? fail : ok()));
    await rig.run([days[0]!]);
    await rig.define(spec);
    await rig.run(days.slice(1, 3));
    expect(windows(rig.requests, "transform")).toEqual([
      [1, 2],
      [1, 3],
    ]);
  });
});
