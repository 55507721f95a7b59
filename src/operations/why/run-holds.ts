import type { RunRecord } from "../../model/runs.ts";
import { spellingOf } from "../../rules/lint/remark.ts";
import { isHeldByPause } from "../../rules/slots.ts";
import { startedRuns } from "../runs.ts";
import { type Account, because, edit, passing, stuck } from "./account.ts";
import type { Inquiry } from "./inquiry.ts";
import { unpauseFix } from "./resume.ts";

/** Undefined while a scheduler runs. */
export async function noScheduler(inquiry: Inquiry, run?: RunRecord): Promise<Account | undefined> {
  const scope = await inquiry.scope();
  if (scope === "all") return undefined;
  const leader = scope === "watched" ? await inquiry.leader() : undefined;
  const but = leader ? `, only a command that sees its own runs through (pid ${leader.pid} on ${leader.host})` : "";
  const start = { advice: "To start a scheduler:", command: ["start"] };
  const alone = run && { advice: "To see just that run through:", command: ["run", run.dagId, "--run-id", run.runId] };
  return stuck("no_scheduler", `no scheduler is running${but}`, ...(alone ? [alone, start] : [start]));
}

/** A limit on runs, as the runs that fill it explain it. The oldest is the one to look at. */
export async function explainFull(
  inquiry: Inquiry,
  text: string,
  holders: RunRecord[],
  raise: string,
): Promise<Account> {
  const [oldest] = holders;
  if (oldest === undefined) return passing("in_line", text);
  const cause = await inquiry.explainRun(oldest);
  const account = cause.stuck
    ? because(text, [cause])
    : because(text, [cause], edit(`To run more at once, raise ${raise}.`));
  for (const holder of holders) if (!(await inquiry.explainRun(holder)).stuck) return { ...account, stuck: false };
  return account;
}

/** What the runs that are queued under one limit wait for. */
function explainQueue(inquiry: Inquiry, { dagId, backfillId }: RunRecord): Promise<Account | null> {
  const { store } = inquiry;
  const find = async (): Promise<Account | null> => {
    const [backfill] = backfillId === null ? [] : await store.backfills.list({ id: backfillId });
    if (backfill?.state === "paused") {
      const command = ["backfill", "resume", String(backfill.id)];
      return stuck("paused", `its backfill, ${backfill.id}, is paused`, { advice: "To let it go on:", command });
    }
    const { spec } = await inquiry.dag(dagId);
    const limit = backfill?.maxActiveRuns ?? spec.maxActiveRuns;
    const holders = await startedRuns(inquiry, { dagId, backfillId });
    if (holders.length < limit) return null;
    const option = backfill ? "the backfill's --max-active-runs" : spellingOf(spec)("maxActiveRuns");
    return explainFull(inquiry, `${option} of ${limit} is reached`, holders, option);
  };
  // A run that only waits for an earlier one gives that its slot.
  return inquiry.once(`queue ${dagId} ${backfillId}`, find, null);
}

/** What keeps all of an unfinished run from going on. A queued run always has something. */
export function holdOn(inquiry: Inquiry, run: RunRecord): Promise<Account | undefined> {
  const { dagId, runId, reason } = run;
  return inquiry.once(`hold ${run.key}`, async () => {
    if (reason?.startsWith("set aside")) {
      const command = ["tasks", "clear", dagId, "--run-id", runId];
      return stuck("set_aside", `the run was ${reason}`, { advice: "To clear all of them:", command });
    }
    if (isHeldByPause(run, (await inquiry.dag(dagId)).record))
      return stuck("paused", `${dagId} is paused`, unpauseFix(dagId));
    if (run.state !== "queued") return undefined;
    return (
      (await explainQueue(inquiry, run)) ??
      (await noScheduler(inquiry, run)) ??
      passing("in_line", "it has a slot, and is about to start")
    );
  });
}
