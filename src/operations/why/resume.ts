import { isoTime, type RunRecord } from "../../model/runs.ts";
import { isFailure, isFinal } from "../../model/states.ts";
import type { Fix } from "../../model/views.ts";
import type { TaskNode } from "../../rules/dag-graph.ts";
import { earlierBlocker, looksBack } from "../../rules/earlier-runs.ts";
import type { Inquiry } from "./inquiry.ts";
import { redoOf, tornDownSetups } from "./redo.ts";
import type { RunSample, SampleCell } from "./run-sample.ts";

const AT_ONCE = ["--yes", "--wait"];

/** What a command needs to mean one instance of a mapped task. */
export function indexWords({ mapIndex }: { mapIndex: number }): string[] {
  return mapIndex < 0 ? [] : ["--map-index", String(mapIndex)];
}

/** For `-t`: matches these tasks and no other. */
export function taskPattern(taskIds: string[]): string {
  const ids = taskIds.map((id) => id.replaceAll(".", "\\."));
  return ids.length === 1 ? `^${ids[0]}$` : `^(${ids.join("|")})$`;
}

/** The words after `millrace` that run one instance again, and with `--downstream` all below it. */
export function clearCommand({ record, task }: SampleCell, ...flags: string[]): string[] {
  const { dagId, runId } = task.run.record;
  return [
    "tasks",
    "clear",
    dagId,
    "--run-id",
    runId,
    "-t",
    taskPattern([record.taskId]),
    ...indexWords(record),
    ...flags,
    ...AT_ONCE,
  ];
}

export function logFix({ record, task }: SampleCell, ...flags: string[]): Fix {
  const { dagId, runId } = task.run.record;
  return {
    advice: "To read its log:",
    command: ["tasks", "logs", dagId, record.taskId, runId, ...indexWords(record), ...flags],
    logOf: { dagId, runId, taskId: record.taskId, mapIndex: record.mapIndex },
  };
}

function failedNodes(run: RunSample): TaskNode[] {
  return run.graph.nodes.filter((node) => run.taskAt(node).own.failed + run.taskAt(node).own.upstream_failed > 0);
}

/** The tasks to clear with all below them, if clearing the failed is not enough: a setup or a list must be made anew. */
function restartPoints(run: RunSample): string[] | undefined {
  const failed = failedNodes(run);
  const tornDown = failed.some((node) => tornDownSetups(run, node).length > 0);
  const badLists = run
    .cells()
    .flatMap(({ record: { state, report } }) =>
      state === "failed" && report?.cause?.kind === "map_source" ? report.cause.taskId : [],
    );
  if (!tornDown && badLists.length === 0) return undefined;
  const among = new Set(failed);
  const first = failed.filter((node) => !node.upstream.some((upstream) => among.has(upstream)));
  return [...new Set([...badLists, ...first.map(({ spec }) => spec.id)])];
}

/** The oldest run whose failure would keep this one's failed tasks from starting again, by way of those in between. */
async function oldestInTheWay({ store }: Inquiry, run: RunSample): Promise<RunRecord> {
  const lookingBack = run.graph.nodes.filter((node) => looksBack(node, run.record));
  const failed = new Set(failedNodes(run));
  let nodes = lookingBack.filter((node) => failed.has(node));
  let [oldest, at] = [run.record, run.record];
  while (nodes.length > 0) {
    let earlier: RunRecord | undefined;
    for (const node of nodes) {
      const blocker = await earlierBlocker(store, node, at);
      if (blocker === undefined || blocker.option === "taskCatchup") continue;
      earlier = blocker.run;
      break;
    }
    if (earlier === undefined) break;
    at = earlier;
    const open = (await store.instances.counts(at.key)).filter(({ state }) => isFailure(state) || !isFinal(state));
    if (open.some(({ state }) => isFailure(state))) oldest = at;
    const ids = new Set(open.map(({ taskId }) => taskId));
    nodes = lookingBack.filter(({ spec }) => ids.has(spec.id));
  }
  return oldest;
}

/** The words after `millrace` that turn a run green if its tasks now succeed, or all the runs up to `last`. */
export async function resumeCommand(inquiry: Inquiry, record: RunRecord, last = record): Promise<string[]> {
  const run = await inquiry.sample(record);
  const first = await oldestInTheWay(inquiry, run);
  const clear = ["tasks", "clear", record.dagId];
  if (first.key !== last.key) {
    return [...clear, "-s", isoTime(first.logicalDate), "-e", isoTime(last.logicalDate), "--only-failed", ...AT_ONCE];
  }
  if (record.halt?.cause === "mark" && failedNodes(run).length === 0) {
    return ["tasks", "mark", record.dagId, "success", "--run-id", record.runId, "--yes"];
  }
  const points = restartPoints(run);
  const which = points === undefined ? ["--only-failed"] : ["-t", taskPattern(points), "--downstream"];
  return [...clear, "--run-id", record.runId, ...which, ...AT_ONCE];
}

/** The wider clear that a run may need instead. It repeats work that succeeded, so it asks first. */
export async function redoFixes(inquiry: Inquiry, record: RunRecord): Promise<(Fix & { command: string[] })[]> {
  const redo = redoOf(await inquiry.sample(record));
  if (redo === undefined) return [];
  const which = ["--run-id", record.runId, "-t", taskPattern(redo.from), "--downstream"];
  return [{ advice: redo.advice, command: ["tasks", "clear", record.dagId, ...which, "--wait"] }];
}

export function unpauseFix(dagId: string): Fix {
  return { advice: "To let it go on:", command: ["dags", "unpause", dagId] };
}

export function resumeFixes(inquiry: Inquiry, run: RunRecord): Promise<Fix[]> {
  return inquiry.once(`resume ${run.key}`, async () => {
    const command = await resumeCommand(inquiry, run);
    if (command[1] === "mark") return [{ advice: "None of its tasks failed. To take the mark back:", command }];
    const earlier = command.includes("-s") ? ", here and in the earlier runs that this one needs" : "";
    const resume = { advice: `To run what failed again${earlier}, on the newest code:`, command };
    const { paused } = (await inquiry.dag(run.dagId)).record;
    const unpause = { ...unpauseFix(run.dagId), advice: "A cleared run waits while its DAG is paused:" };
    return [...(paused ? [unpause] : []), ...(await redoFixes(inquiry, run)), resume];
  });
}
