import type { InstanceRecord } from "../../src/model/runs.ts";
import type { DagSpec, TaskSpec } from "../../src/model/spec.ts";
import type { TaskState, TriggerRule } from "../../src/model/states.ts";
import type { TryRequest } from "../../src/model/tries.ts";
import { demand, type Ledger, nameOf } from "./ledger.ts";

export const PARALLELISM = 4;

const FAILED: TaskState[] = ["failed", "upstream_failed"];
export const DONE: TaskState[] = ["success", "skipped", ...FAILED];

/** Written from the manual, not from the rules. */
function isMet(rule: TriggerRule, states: TaskState[]): boolean {
  const all = (...allowed: TaskState[]) => states.every((state) => allowed.includes(state));
  const one = (...wanted: TaskState[]) => states.length === 0 || states.some((state) => wanted.includes(state));
  return {
    all_success: all("success"),
    all_failed: all(...FAILED),
    all_done: all(...DONE),
    all_done_setup_success: all(...DONE),
    all_skipped: all("skipped"),
    one_success: one("success"),
    one_failed: one(...FAILED),
    one_done: one("success", "failed"),
    none_failed: all("success", "skipped"),
    none_failed_min_one_success: all("success", "skipped") && one("success"),
    none_skipped: all("success", ...FAILED),
    all_done_min_one_success: all("success", ...FAILED) && one("success"),
    always: true,
  }[rule];
}

function isBelow(spec: DagSpec, id: string, others: string[]): boolean {
  return (
    others.includes(id) || spec.tasks.find((task) => task.id === id)!.upstream.some((up) => isBelow(spec, up, others))
  );
}

function checkRule(ledger: Ledger, request: TryRequest, task: TaskSpec): void {
  const spec = ledger.specOf(request.runKey);
  const seen = (id: string): InstanceRecord[] => {
    const paired = task.mapping !== null && spec.tasks.find((other) => other.id === id)!.mapping === task.mapping;
    const all = ledger.instancesOf(request.runKey, id).filter((each) => each.ledger?.afterStop?.state !== "removed");
    const own = all.filter(({ mapIndex }) => mapIndex === request.mapIndex);
    return !paired ? all : own.length > 0 ? own : all.filter(({ mapIndex }) => mapIndex < 0);
  };
  const upstream = task.upstream.flatMap(seen);
  const states = upstream.map(({ state }) => state);
  demand(
    isMet(task.triggerRule, states),
    "rule",
    () => `${nameOf(request)} needs ${task.triggerRule} and started on ${states}`,
  );

  // A task that has started is past the choice.
  if (request.tryNumber > 1 || request.reschedules || task.triggerRule === "always") return;
  for (const { taskId, state, report } of upstream) {
    const chooser = spec.tasks.find(({ id }) => id === taskId)!;
    const choice =
      state === "success" && (chooser.mapping === null || task.mapping !== null) ? report?.choice : undefined;
    if (chooser.kind !== (Array.isArray(choice) ? "branch" : "short_circuit")) continue;
    const chosen = Array.isArray(choice)
      ? isBelow(spec, task.id, choice)
      : choice !== false || task.kind === "teardown";
    demand(chosen, "rule", () => `${nameOf(request)} started though ${taskId} chose ${choice}`);
  }
}

function checkEarlierRuns(ledger: Ledger, request: TryRequest, task: TaskSpec): void {
  const run = ledger.runs.get(request.runKey)!;
  demand(run.forced || !ledger.paused.get(run.dagId), "rule", () => `${nameOf(request)} started while paused`);
  if (run.side) return;
  const earlier = ledger.runsOf(run.dagId).filter((other) => !other.side && other.logicalDate < run.logicalDate);
  const statesIn = ({ key }: { key: number }) => ledger.instancesOf(key, task.id).map(({ state }) => state);
  const previous = earlier.slice(-1).flatMap(statesIn);
  demand(
    !task.dependsOnPast || isMet("none_failed", previous),
    "rule",
    () => `${nameOf(request)} started after ${previous}`,
  );
  if (!task.taskCatchup) return;

  demand(isMet("all_done", earlier.flatMap(statesIn)), "catch-up", () => `${nameOf(request)} went out of turn`);
  const covered = earlier.findLast((other) => statesIn(other).length > 0 && isMet("all_success", statesIn(other)));
  const start = covered?.intervalEnd ?? (earlier.find((other) => statesIn(other).length > 0) ?? run).intervalStart;
  const { window } = request;
  const leavesNoGap =
    window !== undefined &&
    (covered ? window.start === start : window.start <= start) &&
    window.end === run.intervalEnd;
  demand(
    leavesNoGap,
    "catch-up",
    () => `${nameOf(request)} got ${JSON.stringify(window)}, and is uncovered from ${start}`,
  );
}

/** `alive` are the processes that really exist, this one among them. */
function checkLimits(ledger: Ledger, request: TryRequest, task: TaskSpec, alive: TryRequest[]): void {
  const within = (what: string, used: number, limit: number | null) =>
    demand(
      limit === null || limit < 0 || used <= limit,
      "limits",
      () => `${nameOf(request)} makes ${used} of ${limit} for ${what}`,
    );
  const count = (test: (other: TryRequest) => boolean) => alive.filter(test).length;
  demand(
    count((other) => nameOf(other) === nameOf(request)) === 1,
    "one try",
    () => `${nameOf(request)} is alive twice`,
  );
  within("parallelism", alive.length, PARALLELISM);
  within(
    "maxActiveTasks",
    count(({ runKey }) => runKey === request.runKey),
    ledger.specOf(request.runKey).maxActiveTasks,
  );
  const sameLimit = (other: TryRequest) =>
    other.taskId === task.id && Boolean(ledger.startedAs.get(other.token)?.maxActiveTisPerDag);
  within("maxActiveTisPerDag", count(sameLimit), task.maxActiveTisPerDag);
  const slots = alive
    .map(({ token }) => ledger.startedAs.get(token))
    .reduce((sum, other) => sum + (other?.pool === task.pool ? other.poolSlots : 0), 0);
  within(task.pool, slots, ledger.pools.get(task.pool) ?? 0);
}

/** For each try, at the moment that it reaches an executor. */
export function checkStart(ledger: Ledger, request: TryRequest, alive: TryRequest[]): void {
  const stored = ledger.instance(request);
  const committed = stored?.token === request.token && stored.tryNumber === request.tryNumber;
  demand(committed, "rule", () => `${nameOf(request)} started before it was committed`);
  const task = ledger.taskOf(request)!;
  ledger.startedAs.set(request.token, task);
  checkRule(ledger, request, task);
  checkEarlierRuns(ledger, request, task);
  checkLimits(ledger, request, task, alive);
}
