import type { DagRecord } from "../model/catalog.ts";
import type { Selection } from "../model/commands.ts";
import { invariant, UserError } from "../model/errors.ts";
import { type InstanceRecord, isoTime, type RunRecord } from "../model/runs.ts";
import type { Store } from "../model/store.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import { type DagGraph, graphOf } from "./dag-graph.ts";

export type PlanSource = Pick<Store, "catalog" | "runs" | "instances" | "once">;

const RUNS_PER_READ = 200;

/** A DAG with its newest graph, which is the one that a selection is made on. */
export async function newestGraph(source: PlanSource, dagId: string): Promise<{ dag: DagRecord; graph: DagGraph }> {
  const dag = await source.catalog.dag(dagId);
  if (dag === undefined) throw new UserError(`There is no DAG "${dagId}".`, "not_found");
  const version = await source.catalog.version(dag.version);
  invariant(version, `version ${dag.version} of ${dagId} is stored`);
  return { dag, graph: graphOf(version.spec) };
}

/** The chosen runs, widened by `past` and `future`, oldest first. With `troubled`, those in which all went well may be left out. */
export async function selectRuns(source: PlanSource, selection: Selection, troubled?: true): Promise<RunRecord[]> {
  const { dagId, runIds, past, future } = selection;
  let { from, to } = selection;
  if (runIds !== undefined) {
    const named = await source.runs.list({ dagId, runIds, from, to });
    const [first, last] = [named[0], named.at(-1)];
    if (!(past || future) || first === undefined || last === undefined) return named;
    const earlier = past ? await source.runs.list({ dagId, troubled, to: first.logicalDate - 1 }) : [];
    const later = future ? await source.runs.list({ dagId, troubled, from: last.logicalDate + 1 }) : [];
    return [...earlier, ...named, ...later];
  }
  if (past) from = undefined;
  if (future) to = undefined;
  const runs = await source.runs.list({ dagId, from, to, troubled });
  // One run then stands for the rest, to tell "none failed" from "none exists".
  return troubled && runs.length === 0 ? source.runs.list({ dagId, from, to }, { limit: 1 }) : runs;
}

/** Each run with its instances, read a few runs at a time. */
export async function* withInstances(
  source: Pick<Store, "instances">,
  runs: RunRecord[],
): AsyncGenerator<[RunRecord, InstanceRecord[]]> {
  for (let start = 0; start < runs.length; start += RUNS_PER_READ) {
    const page = new Map(
      runs.slice(start, start + RUNS_PER_READ).map((run) => [run.key, [run, []] as [RunRecord, InstanceRecord[]]]),
    );
    for (const instance of await source.instances.list({ runKeys: [...page.keys()] })) {
      page.get(instance.runKey)?.[1].push(instance);
    }
    yield* page.values();
  }
}

/** Why a selection came to nothing. `narrowing` is for one whose tasks and runs do exist. */
export function whyEmpty(selection: Selection, graph: DagGraph, runs: RunRecord[], narrowing: string): string {
  const { dagId, runIds, from, to, tasks } = selection;
  if (runs.length === 0) {
    if (runIds !== undefined) return `${dagId} has no run ${runIds.join(" or ")}.`;
    const range = [from !== undefined && ` from ${isoTime(from)}`, to !== undefined && ` up to ${isoTime(to)}`];
    return `${dagId} has no runs${range.some(Boolean) ? " with a logical date" : ""}${range.filter(Boolean).join("")}.`;
  }
  const unknown = tasks?.find(({ taskId }) => !graph.byId.has(taskId))?.taskId;
  if (unknown !== undefined) return `${dagId} has no task "${unknown}".${didYouMean(unknown, graph.byId.keys())}`;
  return narrowing;
}
