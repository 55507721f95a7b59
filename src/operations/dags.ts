import type { DagRecord, DagVersion } from "../model/catalog.ts";
import { invariant, UserError } from "../model/errors.ts";
import type { DagSpec, LoadProblem, TaskSpec } from "../model/spec.ts";
import { byPlace } from "../model/spec.ts";
import { describePlace } from "../model/text/describe-place.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import type { Context } from "./context.ts";

/** A DAG with its newest code that loaded. */
export interface FoundDag {
  record: DagRecord;
  version: DagVersion;
  spec: DagSpec;
}

export async function versionOf({ store }: Pick<Context, "store">, id: string): Promise<DagVersion> {
  const version = await store.catalog.version(id);
  invariant(version, `version ${id} is stored`);
  return version;
}

export async function importErrors({ store }: Pick<Context, "store">): Promise<LoadProblem[]> {
  return (await store.catalog.brokenFiles()).flatMap(({ problems }) => problems.toSorted(byPlace));
}

/** `orders.ts:14:3  message` */
export function describeProblem({ place, message }: LoadProblem): string {
  return `${describePlace(place)}  ${message}`;
}

/** What keeps a DAG's file from loading. While there is any, the DAG runs its last good code. */
export function problemsOf(dag: DagRecord, problems: readonly LoadProblem[]): LoadProblem[] {
  return problems.filter(({ dagId, holdsBack }) => dagId === dag.dagId || holdsBack?.includes(dag.dagId));
}

async function unknownDag(context: Context, dagId: string): Promise<UserError> {
  const subject = `There is no DAG ${JSON.stringify(dagId)}.`;
  const problems = await importErrors(context);
  const own = problems.filter((problem) => problem.dagId === dagId);
  if (own.length > 0) {
    return new UserError(`DAG "${dagId}" did not load:\n${own.map(describeProblem).join("\n")}`, "not_found");
  }
  const known = (await context.store.catalog.dags()).map((dag) => dag.dagId);
  const suspects = problems.filter((problem) => problem.dagId === null).slice(0, 5);
  const hint = didYouMean(dagId, known) || ' "millrace dags list" shows those there are.';
  const broken =
    suspects.length > 0 ? `\nIt may be in a file that did not load:\n${suspects.map(describeProblem).join("\n")}` : "";
  return new UserError(subject + hint + broken, "not_found");
}

export async function findDag(context: Context, dagId: string): Promise<FoundDag> {
  const record = await context.store.catalog.dag(dagId);
  if (record === undefined) throw await unknownDag(context, dagId);
  const version = await versionOf(context, record.version);
  return { record, version, spec: version.spec };
}

/** Like `findDag`, for what makes new runs. */
export async function findRunnableDag(context: Context, dagId: string): Promise<FoundDag> {
  const dag = await findDag(context, dagId);
  if (dag.record.stale) {
    throw new UserError(
      `No file defines DAG "${dagId}" any more (it was in ${dag.record.file}), so it gets no new runs.`,
      "conflict",
    );
  }
  return dag;
}

export function findTask(spec: DagSpec, taskId: string): TaskSpec {
  const task = spec.tasks.find(({ id }) => id === taskId);
  if (task !== undefined) return task;
  const known = spec.tasks.map(({ id }) => id);
  const hint = didYouMean(taskId, known) || ` "millrace tasks list ${spec.id}" shows its tasks.`;
  throw new UserError(`DAG "${spec.id}" has no task ${JSON.stringify(taskId)}.${hint}`, "not_found");
}

export async function setPaused(context: Context, dagId: string, paused: boolean): Promise<void> {
  await findDag(context, dagId);
  await context.send({ type: "pause", dagId, paused });
}

/** With all its history. If a file still defines it, it comes back as a new DAG. */
export async function deleteDag(context: Context, dagId: string): Promise<void> {
  await findDag(context, dagId);
  await context.send({ type: "delete_dag", dagId });
}
