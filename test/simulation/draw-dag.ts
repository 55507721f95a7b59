import { TASK_DEFAULTS } from "../../src/model/defaults.ts";
import type { DagSpec, TaskKind, TaskSpec } from "../../src/model/spec.ts";
import { TRIGGER_RULES } from "../../src/model/states.ts";
import type { TryOutcome } from "../../src/model/tries.ts";
import { dagSpec, error, ok, time } from "../support/specs.ts";
import type { Dice } from "./dice.ts";

export const HOUR = 3_600_000;
export const FIRST_INTERVAL = time("2026-03-09");
export const INTERVALS = 4;

const KINDS: TaskKind[] = ["branch", "short_circuit", "setup", "teardown", "sensor", "check", "empty"];
const RULES = TRIGGER_RULES.filter((rule) => rule !== "all_done_setup_success");

function drawTask(dice: Dice, id: string, earlier: TaskSpec[]): TaskSpec {
  const kind = dice.chance(0.55) ? "task" : dice.pick(KINDS);
  const above = earlier.filter((task) => dice.chance(kind === "teardown" && task.kind === "setup" ? 0.9 : 0.4));
  const waitForDownstream = dice.chance(0.04);
  const drawnRule = dice.chance(0.5) ? "all_success" : dice.pick(RULES);
  return {
    ...TASK_DEFAULTS,
    id,
    kind,
    upstream: above.map((task) => task.id),
    inputs: Object.fromEntries(dice.some(above, 0.3).map((task) => [task.id, { taskId: task.id, path: [] }])),
    setups: kind === "teardown" ? above.filter((task) => task.kind === "setup").map((task) => task.id) : [],
    triggerRule: kind === "teardown" ? "all_done_setup_success" : drawnRule,
    retries: dice.below(3),
    retryDelayMs: dice.pick([0, 60_000]),
    maxLostReruns: dice.pick([0, 3, 3]),
    dependsOnPast: waitForDownstream || dice.chance(0.08),
    waitForDownstream,
    taskCatchup: dice.chance(0.12),
    allowFailure: dice.chance(0.1),
    pool: dice.chance(0.3) ? "p" : TASK_DEFAULTS.pool,
    poolSlots: dice.pick([1, 1, 2]),
    priorityWeight: dice.below(3),
    maxActiveTisPerDag: dice.chance(0.15) ? 1 : null,
    executor: dice.chance(0.3) ? "bullmq" : null,
    outlets: dice.chance(0.1) ? ["x"] : [],
    callbacks: dice.chance(0.25) ? { success: 1, failure: 1, retry: 1, skipped: 1 } : {},
    ignoreDownstreamTriggerRules: dice.chance(0.6),
    sensor: kind === "sensor" ? { pokeIntervalMs: 60_000, timeoutMs: 180_000, softFail: dice.chance(0.5) } : null,
  };
}

/** One mapped task, or a mapped group of neighbours, over the task just before. */
function withMapping(dice: Dice, spec: DagSpec): DagSpec {
  const at = dice.below(spec.tasks.length);
  const source = spec.tasks[at]!;
  const members = spec.tasks.slice(at + 1, at + 2 + dice.below(3));
  if (members.length === 0 || dice.chance(0.5)) return spec;
  const tasks = spec.tasks.map((task) => {
    if (!members.includes(task)) return task;
    const isRoot = !members.some(({ id }) => task.upstream.includes(id));
    return { ...task, mapping: "m", upstream: [...new Set([...task.upstream, ...(isRoot ? [source.id] : [])])] };
  });
  return { ...spec, tasks, mappings: [{ id: "m", over: { taskId: source.id, path: [] } }] };
}

export function drawDag(dice: Dice): DagSpec {
  const tasks: TaskSpec[] = [];
  for (let count = 2 + dice.below(5); tasks.length < count; ) tasks.push(drawTask(dice, `t${tasks.length}`, tasks));
  const spec = dagSpec(
    {},
    {
      schedule: { kind: "cron", expression: "0 * * * *" },
      catchup: true,
      startDate: FIRST_INTERVAL,
      endDate: FIRST_INTERVAL + (INTERVALS - 1) * HOUR,
      maxActiveRuns: 1 + dice.below(3),
      maxActiveTasks: dice.chance(0.3) ? 1 + dice.below(2) : null,
      dagrunTimeoutMs: dice.chance(0.25) ? HOUR / 2 : null,
      deadlineMs: dice.chance(0.2) ? HOUR : null,
      runOutcome: dice.pick(["all", "leaves"]),
      callbacks: dice.chance(0.4) ? { success: 1, failure: 1, deadline: 1 } : {},
    },
  );
  return withMapping(dice, { ...spec, tasks });
}

/** New code: some tasks are the same, some differ, and some are new or gone. */
export function editDag(dice: Dice, old: DagSpec): DagSpec {
  const tasks = old.tasks
    .slice(0, 1 + dice.below(old.tasks.length))
    .map((task) => ({ ...task, mapping: null }) as TaskSpec);
  for (let more = dice.below(3); more > 0; more--) tasks.push(drawTask(dice, `t${tasks.length}`, tasks));
  return withMapping(dice, { ...old, tasks, mappings: [] });
}

export const CONSUMER = dagSpec(
  { use: [] },
  { id: "c", maxActiveRuns: 1, schedule: { kind: "assets", condition: { asset: "x" } } },
);

export function drawOutcome(dice: Dice, spec: DagSpec, task: TaskSpec): TryOutcome {
  if (task.kind === "sensor" && dice.chance(0.4)) return { kind: "not_ready" };
  if (dice.chance(0.28)) {
    const action = dice.pick(["retry", "fail", "skip", "reschedule", "default"] as const);
    return dice.pick<TryOutcome>([
      { kind: "failed", error },
      { kind: "failed", error, timedOut: true },
      { kind: "failed", error, fatal: true },
      { kind: "failed", error, decision: { action, maxReschedules: 2, retryDelayMs: 1000 } },
      { kind: "skipped", reason: "drawn" },
      { kind: "reschedule", delayMs: 30_000 },
    ]);
  }
  const below = spec.tasks.filter(({ upstream }) => upstream.includes(task.id)).map(({ id }) => id);
  const choice =
    task.kind === "branch" ? dice.some(below, 0.5) : task.kind === "short_circuit" ? dice.chance(0.6) : undefined;
  return { ...ok(dice.chance(0.04) ? "no list" : Array(dice.below(4)).fill(1)), kind: "success", choice };
}
