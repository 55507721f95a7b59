import { type Cause, instanceName } from "../../model/runs.ts";
import { isFailure } from "../../model/states.ts";
import { describePlace } from "../../model/text/describe-place.ts";
import type { Fix } from "../../model/views.ts";
import type { TaskNode } from "../../rules/dag-graph.ts";
import { statesToBlame } from "../../rules/trigger-rules.ts";
import { cellsSeen, verdictOf } from "../../rules/verdict.ts";
import { type Account, because, edit, stuck } from "./account.ts";
import { caughtUp } from "./caught-up.ts";
import type { Inquiry } from "./inquiry.ts";
import { clearCommand, logFix, resumeFixes } from "./resume.ts";
import { headline, type RunSample, type SampleCell } from "./run-sample.ts";

type GraphCause = Extract<Cause, { taskId: string }>;

const JOIN_RULE = "none_failed_min_one_success";

export function seenBy(cell: SampleCell, node: TaskNode): SampleCell[] {
  return Object.values(cellsSeen(cell, node)) as SampleCell[];
}

const seenOf = (cell: SampleCell, taskId: string): SampleCell[] =>
  seenBy(cell, cell.task.run.graph.byId.get(taskId) as TaskNode);

function againFix(cell: SampleCell, advice: string): Fix {
  return { advice, command: clearCommand(cell, "--downstream") };
}

export function haltFixes(run: RunSample): Fix[] {
  return run.record.halt?.cause === "timeout"
    ? [edit(`If runs need longer, raise ${run.spell("dagrunTimeout")}.`)]
    : [];
}

/** An edit that would have let its try end otherwise. */
function editsFor({ record, task: { run, node } }: SampleCell): Fix[] {
  const raise = (option: string, when: string): Fix[] => [
    edit(`If ${node.spec.id} ${when}, raise its ${run.spell(option)}.`),
  ];
  switch (record.report?.cause?.kind) {
    case "timeout":
      return raise("executionTimeout", "needs longer");
    case "sensor_timeout":
      return raise("timeout", "should wait longer");
    case "lost":
      return raise("maxLostReruns", "is safe to run twice");
    case "policy":
      return [edit(`To handle that error another way, change the ${run.spell("retryPolicy")} of ${node.spec.id}.`)];
    case "run_halt":
      return haltFixes(run);
    default:
      return [];
  }
}

/** It ended in a try of its own, or by a person's or a timeout's word. */
async function byItself(
  inquiry: Inquiry,
  cell: SampleCell,
  kind: Exclude<Cause, GraphCause>["kind"],
): Promise<Account> {
  const { state, reason, report, startDate, tryNumber } = cell.record;
  const place = report?.error?.place;
  const where = place ? `, at ${describePlace({ ...place, column: null })}` : "";
  const ran = startDate !== null && kind !== "mark";
  const text = `${headline(cell)}${ran && tryNumber > 1 ? ` on try ${tryNumber}` : ""}: ${reason}${where}`;
  const again = isFailure(state)
    ? await resumeFixes(inquiry, cell.task.run.record)
    : [againFix(cell, `To run ${instanceName(cell.record)} again, with all below it:`)];
  const since = isFailure(state) ? await caughtUp(inquiry, cell) : "";
  return stuck(kind, text + since, ...(ran ? [logFix(cell)] : []), ...editsFor(cell), ...again);
}

/** For the first task in a chain of skips that has another upstream which did its work. */
function joinFix(cell: SampleCell, skipped: SampleCell, origin: Account): Fix | undefined {
  const { run, node } = cell.task;
  if (origin.fixes.some(({ advice }) => advice.includes(JOIN_RULE))) return undefined;
  if (!node.upstream.some((other) => seenBy(cell, other).some(({ record }) => record.state === "success")))
    return undefined;
  const when = origin.root === "branch" ? "after either path" : `even when ${skipped.record.taskId} is skipped`;
  return edit(`To run ${node.spec.id} ${when}, give it ${run.spell("triggerRule")}: "${JOIN_RULE}".`);
}

/** It ended without a try, because of another task. */
async function byGraph(inquiry: Inquiry, cell: SampleCell, stored: GraphCause): Promise<Account> {
  const { record, task } = cell;
  const verdict = verdictOf(cell);
  const resume = (): Promise<Fix[]> => resumeFixes(inquiry, task.run.record);
  if (stored.kind === "map_source" && verdict.is !== record.state && !record.reason?.startsWith("it has no list")) {
    const text = `${headline(cell)}: ${record.reason}`;
    const [source] = task.node.mapping?.source ? seenOf(cell, stored.taskId) : [];
    if (record.state === "failed") return stuck("map_source", text, ...(await resume()));
    if (source === undefined) return stuck("map_source", text, edit("Give it items to map over."));
    return stuck("map_source", text, againFix(source, `To have ${stored.taskId} make the list again:`));
  }
  if (verdict.is !== record.state || !("cause" in verdict)) {
    const text = `${headline(cell)} earlier (${record.reason}). That no longer holds, but it has not been cleared since`;
    const fixes = isFailure(record.state) ? await resume() : [againFix(cell, "To have it judged again:")];
    return stuck("outdated", text, ...fixes);
  }

  const { kind, taskId } = verdict.cause as GraphCause;
  const text = `${headline(cell)}: ${verdict.reason}`;
  const seen = seenOf(cell, taskId);
  if (kind === "branch" || kind === "short_circuit") {
    const wanted = kind === "branch" ? `choose ${record.taskId}` : "return true";
    return stuck(
      kind,
      text,
      againFix(seen[0] as SampleCell, `${taskId} has to ${wanted} for it to run. To ask it again:`),
    );
  }
  const rule = kind === "rule" ? task.node.spec.triggerRule : "all_success";
  const [blamed] = statesToBlame(rule, verdict.is).flatMap(
    (state) => seen.find((one) => one.record.state === state) ?? [],
  );
  if (blamed === undefined || blamed.record.state === "success") {
    return stuck(
      "rule",
      text,
      edit(`That is what ${rule} is for. To run ${record.taskId} anyway, change its ${task.run.spell("triggerRule")}.`),
    );
  }
  const origin = await explainEnded(inquiry, blamed);
  const account = because(text, [origin]);
  const join = kind === "rule" && blamed.record.state === "skipped" ? joinFix(cell, blamed, origin) : undefined;
  return join === undefined ? account : { ...account, fixes: [join] };
}

/** Why a final instance ended as it did. */
export function explainEnded(inquiry: Inquiry, cell: SampleCell): Promise<Account> {
  return inquiry.once(cell, async () => {
    const { state, reason, report, tryNumber } = cell.record;
    const cause = report?.cause ?? { kind: "error" };
    const told = reason === null ? "" : `: ${reason}`;
    if (state === "removed") return stuck("removed", headline(cell) + told);
    if (state === "success")
      return stuck("succeeded", `${headline(cell)}${told || (tryNumber > 1 ? ` on try ${tryNumber}` : "")}`);
    return "taskId" in cause ? byGraph(inquiry, cell, cause) : byItself(inquiry, cell, cause.kind);
  });
}
