import type { DagRecord, DagVersion } from "../model/catalog.ts";
import { invariant, UserError } from "../model/errors.ts";
import type { LoadProblem } from "../model/spec.ts";
import { describeSchedule } from "../model/text/describe-schedule.ts";
import type { DagStructure, Home, SchedulerHealth, VersionCode } from "../model/views.ts";
import { failedCallbacks } from "./callbacks.ts";
import { concernsOf } from "./concerns.ts";
import type { Context } from "./context.ts";
import { findDag, importErrors, problemsOf } from "./dags.ts";
import { findingsOf } from "./findings.ts";
import { maskSources } from "./masking.ts";

const RECENT_RUNS = 14;
const MOST_CALLBACKS = 20;

function overviewOf(dag: DagRecord, problems: LoadProblem[]): DagStructure["dag"] {
  const { assetCursor, lastScheduled, ...shown } = dag;
  return { ...shown, scheduleText: describeSchedule(dag.schedule), broken: problemsOf(dag, problems).length > 0 };
}

export async function schedulerHealth({ store }: Context, trouble: string | null): Promise<SchedulerHealth> {
  const leader = (await store.leader()) ?? null;
  return { healthy: leader?.scope === "all" && trouble === null, leader, trouble };
}

export async function homeOf(context: Context, trouble: string | null): Promise<Home> {
  const dags = await context.store.catalog.dags();
  const recent = await context.store.search.recentRuns(RECENT_RUNS);
  const problems = await importErrors(context);
  const failedKeys = dags.flatMap(({ dagId, stale }) => {
    const latest = recent.get(dagId)?.findLast(({ state }) => state === "success" || state === "failed");
    return latest?.state === "failed" && !stale ? [latest.key] : [];
  });
  const callbacks = await failedCallbacks(context, MOST_CALLBACKS);
  return {
    now: context.clock.now(),
    scheduler: await schedulerHealth(context, trouble),
    ...(await concernsOf(context, dags, failedKeys)),
    dags: dags.map((dag) => ({ ...overviewOf(dag, problems), recentRuns: recent.get(dag.dagId) ?? [] })),
    importErrors: problems,
    failedCallbacks: callbacks.map(
      ({ id, target, attempts, dueAt, error, facts: { dagId, runId, taskId, mapIndex } }) => ({
        id,
        target,
        attempts,
        dueAt,
        error,
        dagId,
        runId,
        taskId,
        mapIndex,
      }),
    ),
  };
}

async function versionOfDag(
  context: Context,
  dagId: string,
  id: string | undefined,
): Promise<{ dag: DagRecord; version: DagVersion }> {
  const { record, version: newest } = await findDag(context, dagId);
  const version = id === undefined ? newest : await context.store.catalog.version(id);
  if (version?.spec.id !== dagId)
    throw new UserError(`DAG "${dagId}" has no version ${JSON.stringify(id)}.`, "not_found");
  return { dag: record, version };
}

export async function structureOf(context: Context, dagId: string, versionId?: string): Promise<DagStructure> {
  const { dag, version } = await versionOfDag(context, dagId, versionId);
  const problems = problemsOf(dag, await importErrors(context));
  const mappings = version.spec.mappings.map(({ id, over }) => ({ id, over: "items" in over ? { items: [] } : over }));
  return {
    dag: overviewOf(dag, problems),
    version: version.id,
    spec: { ...version.spec, mappings },
    importErrors: problems,
    findings: await findingsOf(context, version.spec),
  };
}

export async function codeOf(context: Context, dagId: string, versionId?: string): Promise<VersionCode> {
  const { version } = await versionOfDag(context, dagId, versionId);
  const bundle = await context.store.catalog.bundle(version.bundle);
  invariant(bundle, `bundle ${version.bundle} is stored`);
  return { version: version.id, file: bundle.file, sources: await maskSources(context, bundle.sources) };
}
