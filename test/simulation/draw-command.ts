import type { Command, Selection } from "../../src/model/commands.ts";
import type { DagSpec } from "../../src/model/spec.ts";
import type { Dice } from "./dice.ts";
import { FIRST_INTERVAL, HOUR, INTERVALS } from "./draw-dag.ts";
import type { Ledger } from "./ledger.ts";

export function drawCommand(dice: Dice, spec: DagSpec, ledger: Ledger): Command {
  const dagId = spec.id;
  const start = FIRST_INTERVAL + dice.below(INTERVALS) * HOUR;
  const runs = ledger.runsOf(dagId);
  const runId = runs.length === 0 ? "none" : dice.pick(runs).runId;
  const selection = (): Selection => ({
    dagId,
    runIds: [runId],
    tasks: dice.chance(0.2)
      ? undefined
      : [{ taskId: dice.pick(spec.tasks).id, mapIndex: dice.chance(0.15) ? dice.below(2) : undefined }],
    upstream: dice.chance(0.15),
    downstream: dice.chance(0.5),
    past: dice.chance(0.1),
    future: dice.chance(0.1),
  });
  const backfill = { dagId, from: FIRST_INTERVAL, to: start, backwards: dice.chance(0.3), conf: null, total: 0 };
  const tick = { start, end: start + HOUR, runAfter: start + HOUR };
  return dice.weighted<() => Command>([
    [6, () => ({ type: "clear", ...selection(), onlyFailed: dice.chance(0.2), resetOnce: dice.chance(0.1) })],
    [3, () => ({ type: "mark_tasks", ...selection(), state: dice.pick(["success", "failed", "skipped"] as const) })],
    [1.5, () => ({ type: "mark_run", dagId, runId, state: dice.pick(["success", "failed"] as const) })],
    [1.5, () => ({ type: "pause", dagId, paused: dice.chance(0.35) })],
    [2, () => ({ type: "create_runs", dagId, runs: [{ tick, side: dice.chance(0.3) }], conf: null, watch: true })],
    [1, () => ({ type: "watch", runKeys: dice.some(runs, 0.6).map(({ key }) => key), backfillIds: [1] })],
    [
      1.5,
      () => ({
        type: "create_backfill",
        ...backfill,
        reprocess: dice.pick(["none", "failed", "completed"] as const),
        maxActiveRuns: 1 + dice.below(2),
      }),
    ],
    [
      1,
      () => ({
        type: "steer_backfill",
        id: ledger.backfills.size,
        action: dice.pick(["pause", "resume", "cancel"] as const),
      }),
    ],
    [1, () => ({ type: "set_pools", pools: [{ name: "p", slots: dice.below(4), description: null }] })],
    [0.2, () => ({ type: "delete_pool", name: "p" })],
    [0.4, () => ({ type: "delete_run", dagId, runId })],
    [0.5, () => ({ type: "post_asset_event", asset: "x", extra: null })],
  ])();
}
