import { isoTime } from "../../model/runs.ts";
import type { AssetCondition, LoadProblem } from "../../model/spec.ts";
import { describeSchedule } from "../../model/text/describe-schedule.ts";
import type { Tick } from "../../model/timetable.ts";
import { assetsIn, isMet } from "../../rules/asset-condition.ts";
import { spellingOf } from "../../rules/lint/remark.ts";
import { listNames } from "../../rules/phrases.ts";
import { roomFor } from "../../rules/slots.ts";
import { listAssets } from "../assets.ts";
import { describeProblem, type FoundDag } from "../dags.ts";
import { nextTicks } from "../schedule.ts";
import { type Account, because, edit, moment, passing, stuck } from "./account.ts";
import type { Inquiry } from "./inquiry.ts";
import { unpauseFix } from "./resume.ts";
import { explainRun } from "./run.ts";
import { explainFull, noScheduler } from "./run-holds.ts";
import { MOST_CAUSES } from "./waiting.ts";

export function explainProblems(text: string, problems: LoadProblem[]): Account {
  const check = { advice: "Mend the file. To see all that is wrong in it:", command: ["check"] };
  return because(
    text,
    problems.slice(0, MOST_CAUSES).map((one) => stuck("import_error", describeProblem(one), check)),
  );
}

/** A run that the schedule calls for now. */
async function explainDue(inquiry: Inquiry, { spec }: FoundDag, text: string): Promise<Account> {
  if ((await roomFor(inquiry.store, spec)) > 0) {
    return because(text, [(await noScheduler(inquiry)) ?? passing("in_line", "the scheduler is about to make it")]);
  }
  const holders = await inquiry.store.runs.list({ dagId: spec.id, backfillId: null, unfinished: true }, { limit: 1 });
  const option = spellingOf(spec)("maxActiveRuns");
  return because(text, [await explainFull(inquiry, `${option} of ${spec.maxActiveRuns} is reached`, holders, option)]);
}

/** An asset without a new event, and how the latest run of a DAG that updates it stands. */
async function explainAsset(inquiry: Inquiry, asset: string): Promise<Account> {
  const assets = await inquiry.once("assets", () => listAssets(inquiry.context));
  const [producer] = assets.find(({ name }) => name === asset)?.producers ?? [];
  const post = { advice: `To post an event for ${asset} by hand:`, command: ["assets", "post", asset] };
  if (producer === undefined)
    return stuck("asset", `${asset} has no new event, and no task has it in its outlets`, post);
  const { dagId, taskId } = producer;
  const text = `${asset} has no new event. ${dagId}.${taskId} updates it when it succeeds`;
  const [latest] = await inquiry.store.runs.list({ dagId }, { newestFirst: true, limit: 1 });
  if (latest === undefined || (latest.totals?.skipped === 0 && latest.state === "success")) {
    return passing("asset", text, { advice: `To see when ${dagId} runs:`, command: ["why", dagId] }, post);
  }
  return because(text, [await explainRun(inquiry, latest)]);
}

async function explainAssets(
  inquiry: Inquiry,
  dag: FoundDag,
  condition: AssetCondition,
  text: string,
): Promise<Account> {
  const latest = await inquiry.store.assets.latest();
  const fresh = new Set(latest.filter(({ id }) => id > dag.record.assetCursor).map(({ asset }) => asset));
  if (isMet(condition, fresh)) return explainDue(inquiry, dag, `${text}, though its assets have their events`);
  const lacking = (part: AssetCondition): string[] => {
    if (isMet(part, fresh)) return [];
    return "asset" in part ? assetsIn(part) : ("allOf" in part ? part.allOf : part.anyOf).flatMap(lacking);
  };
  const missing = [...new Set(lacking(condition))];
  const causes: Account[] = [];
  for (const asset of missing.slice(0, MOST_CAUSES)) causes.push(await explainAsset(inquiry, asset));
  return because(`${text}: it runs on ${describeSchedule(dag.spec.schedule)}, and lacks ${listNames(missing)}`, causes);
}

/** Why a DAG has no run for an interval, or with none given, why it has no next run yet. */
export async function explainSchedule(inquiry: Inquiry, dag: FoundDag, asked?: Tick): Promise<Account> {
  const { now } = inquiry;
  const { record, spec } = dag;
  const { id, schedule, startDate, endDate } = spec;
  const spell = spellingOf(spec);
  const text = asked ? `${id} has no run for ${isoTime(asked.start)}` : `${id} has no new run`;
  const run = { advice: "To run it now:", command: ["run", id, ...(asked ? ["--date", isoTime(asked.start)] : [])] };
  const never = (why: string): Account => stuck("schedule", `${text}: ${why}`, run);
  if (record.stale)
    return stuck(
      "removed",
      `${text}: no file defines it any more`,
      edit(`Bring it back to ${record.file}, or to any file in the DAG folder.`),
    );
  if (schedule.kind === "manual") return never("it has no schedule");

  const [next] = nextTicks(dag, 1, now);
  const at = asked?.start ?? (schedule.kind === "assets" ? now : next?.start);
  if (startDate !== null && at !== undefined && at < startDate)
    return never(`its ${spell("startDate")} is ${isoTime(startDate)}`);
  if (endDate !== null && (at ?? Infinity) > endDate) return never(`its ${spell("endDate")} is ${isoTime(endDate)}`);
  const tick = asked ?? next;
  if (schedule.kind !== "assets" && (next === undefined || (tick as Tick).start < next.start)) {
    if (asked === undefined) return never(`its schedule, ${describeSchedule(schedule)}, has no more runs`);
    if (!spec.catchup)
      return never(`${spell("catchup")} is off, so the schedule makes a run only for the latest complete interval`);
    return never("the schedule is past that date. The run was deleted, or the schedule was another then");
  }
  if (record.paused) return stuck("paused", `${text}: it is paused`, unpauseFix(id));
  if (schedule.kind === "assets") return explainAssets(inquiry, dag, schedule.condition, text);

  const { start, end, runAfter } = tick as Tick;
  const subject = asked ? "it" : `the next, for ${isoTime(start)},`;
  if (runAfter <= now)
    return explainDue(inquiry, dag, `${text}, though ${subject} was due at ${moment(runAfter, now)}`);
  const due = `${text}: ${subject} is due ${end > start ? "when its interval ends, " : ""}at ${moment(runAfter, now)}`;
  const stop = await noScheduler(inquiry);
  return stop === undefined ? passing("next_tick", due, run) : because(due, [stop]);
}
