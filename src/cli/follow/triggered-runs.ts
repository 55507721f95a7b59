import type { App } from "../../app/app.ts";
import { awaitWork, type Work } from "../../app/waiting.ts";
import type { RunRecord } from "../../model/runs.ts";
import { groupBy } from "../../model/system/group-by.ts";
import type { Session } from "../session.ts";
import { note } from "../terminal.ts";
import { counted } from "../wording.ts";
import { reportBlocked, reportOutcome } from "./outcome.ts";

function isTriggeredBy(dagIds: Set<string>, { type, triggeredBy }: RunRecord): boolean {
  return type === "manual" && [...dagIds].some((dagId) => triggeredBy.startsWith(`${dagId}.`));
}

/** A DAG, and from now on each that it triggers, directly or not. A run in between may be over before anyone looks. */
export function followTriggers(app: App, dagId: string): Set<string> {
  const dagIds = new Set([dagId]);
  app.onCommit(({ runs }) => {
    for (const run of runs) if (!dagIds.has(run.dagId) && isTriggeredBy(dagIds, run)) dagIds.add(run.dagId);
  });
  return dagIds;
}

/** The unfinished runs that tasks of these DAGs have triggered since the run `after` was made, by their own DAG. */
async function triggeredBy(app: App, dagIds: Set<string>, after: number): Promise<[dagId: string, keys: number[]][]> {
  const unfinished = await app.store.runs.list({ unfinished: true, types: ["manual"] });
  const triggered = unfinished.filter((run) => run.key > after && isTriggeredBy(dagIds, run));
  return Array.from(
    groupBy(triggered, ({ dagId }) => dagId),
    ([dagId, runs]) => [dagId, runs.map(({ key }) => key)],
  );
}

/**
 * With no scheduler, a run that a task triggered and did not wait for would be left half done. This sees such runs
 * through and resolves to them. It takes each DAG once, since DAGs may trigger each other without end.
 */
export async function finishTriggered(
  session: Session,
  app: App,
  work: Work,
  dagIds: Set<string>,
  signal: AbortSignal,
): Promise<Work[]> {
  const [first] = await app.store.runs.list(work, { limit: 1 });
  const seen: Work[] = [];
  while (first !== undefined && (await app.store.leader())?.scope !== "all") {
    const left = await triggeredBy(app, dagIds, first.key);
    const [dagId, keys] = left.find(([id]) => !seen.some((other) => other.dagId === id)) ?? [];
    if (dagId === undefined || keys === undefined || signal.aborted) {
      for (const [id] of left)
        note(`A triggered run of ${id} is unfinished: ${session.suggest("start", "--until-idle")}`);
      break;
    }
    note(["bold", `Running ${dagId}: ${counted(keys.length, "run")} that a task triggered`]);
    dagIds.add(dagId);
    seen.push({ dagId, keys });
    const blocked = await awaitWork(app, { dagId, keys }, signal);
    if (blocked === undefined) continue;
    await reportOutcome(session, app.context(), { dagId, keys });
    reportBlocked(session, blocked);
  }
  return seen;
}
