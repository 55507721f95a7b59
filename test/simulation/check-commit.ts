import type { Plan } from "../../src/model/commands.ts";
import type { TaskState } from "../../src/model/states.ts";
import type { ChangeSet } from "../../src/model/store.ts";
import { DONE } from "./check-start.ts";
import { demand, type Ledger, nameOf } from "./ledger.ts";

const EVENTS: Partial<Record<TaskState, "success" | "failure" | "retry" | "skipped">> = {
  success: "success",
  failed: "failure",
  up_for_retry: "retry",
  skipped: "skipped",
};

function checkCommands(ledger: Ledger, changes: ChangeSet): void {
  for (const { id, reply } of changes.replies) {
    demand(!ledger.answered.has(id), "commands", () => `${id} was carried out twice`);
    if (ledger.commands.get(id)?.type !== "clear" || !("result" in reply)) continue;
    for (const { key } of (reply.result as Plan).runs) {
      const cleared =
        changes.runs.find((run) => run.key === key)?.clearNumber === ledger.runs.get(key)!.clearNumber + 1;
      demand(cleared, "commands", () => `${id} was acknowledged, and run ${key} was not cleared with it`);
    }
  }
}

function checkInstances(ledger: Ledger, changes: ChangeSet): void {
  const byPerson = changes.replies.some(({ id }) => /^(clear|mark)/.test(ledger.commands.get(id)!.type));
  for (const after of changes.instances) {
    const before = ledger.instance(after);
    if (before === undefined || byPerson) continue;
    const reprocessed = changes.runs.some(
      ({ key, clearNumber }) => key === after.runKey && clearNumber > ledger.runs.get(key)!.clearNumber,
    );
    const kept = !DONE.includes(before.state) || (after.state === before.state && after.tryNumber === before.tryNumber);
    demand(kept || reprocessed, "final states", () => `${nameOf(after)} went from ${before.state} to ${after.state}`);

    const event = before.token !== null && after.token === null && !before.ledger?.afterStop && EVENTS[after.state];
    if (!event || !ledger.taskOf(after)?.callbacks[event] || after.report?.cause?.kind === "run_halt") continue;
    const isOwn = (cause = "error") => !["rule", "branch", "short_circuit", "setup", "map_source"].includes(cause);
    const posted = changes.callbacks.some(
      ({ runKey, target, facts }) => runKey === after.runKey && target.event === event && facts.taskId === after.taskId,
    );
    demand(
      posted || !isOwn(after.report?.cause?.kind),
      "callbacks",
      () => `${nameOf(after)} is ${after.state} with no callback`,
    );
  }
}

function checkRuns(ledger: Ledger, changes: ChangeSet, schedules: boolean): void {
  const all = [...new Map([...ledger.runs, ...changes.runs.map((run) => [run.key, run] as const)]).values()];
  for (const run of changes.runs) {
    const before = ledger.runs.get(run.key);
    const spec = ledger.specs.get(run.version)!;
    const siblings = all.filter(({ dagId, key }) => dagId === run.dagId && !changes.removedRuns.includes(key));
    const twins = siblings.filter(({ side, logicalDate }) => !side && logicalDate === run.logicalDate);
    demand(twins.length <= 1, "intervals", () => `${run.runId} shares its interval`);

    if (schedules && run.state === "running" && (before?.state ?? "queued") === "queued") {
      const backfill =
        changes.backfills.find(({ id }) => id === run.backfillId) ?? ledger.backfills.get(run.backfillId ?? 0);
      const running = siblings.filter(
        ({ state, backfillId }) => state === "running" && backfillId === run.backfillId,
      ).length;
      demand(running <= (backfill ?? spec).maxActiveRuns, "limits", () => `${run.runId} makes ${running} active runs`);
    }
    const event = before?.state === "running" && run.halt?.cause !== "mark" && EVENTS[run.state];
    if (event !== "success" && event !== "failure") continue;
    const posted = changes.callbacks.some(
      ({ runKey, target }) => runKey === run.key && target.kind === "dag" && target.event === event,
    );
    demand(posted || !spec.callbacks[event], "callbacks", () => `${run.runId} is ${run.state} with no callback`);
  }
}

/** For each commit, against the ledger as it was before. `schedules` is false for a temporary host. */
export function checkCommit(ledger: Ledger, changes: ChangeSet, schedules: boolean): void {
  checkCommands(ledger, changes);
  checkInstances(ledger, changes);
  checkRuns(ledger, changes, schedules);
}
