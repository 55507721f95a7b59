import type { UseQueryResult } from "@tanstack/react-query";
import { onTopic, useApi } from "../api/hooks.ts";
import type { Reply } from "../api/request.ts";
import type { ChangeNotice, DagStructure, Grid, RunRecord } from "../api/types.ts";

export const onRun =
  (key: number) =>
  (notice: ChangeNotice): boolean =>
    notice.runKeys.includes(key);

export const runPath = (run: Pick<RunRecord, "dagId" | "runId">): { dag_id: string; run_id: string } => ({
  dag_id: run.dagId,
  run_id: run.runId,
});

/** The newest version, unless one is named. */
export function useStructure(dagId: string, version?: string): UseQueryResult<DagStructure> {
  // A run that is made moves the next tick.
  const changed = (notice: ChangeNotice): boolean => onTopic("dags", "pools")(notice) || notice.dagIds.includes(dagId);
  return useApi(
    "GET /ui/dags/{dag_id}",
    { dag_id: dagId, query: { version } },
    version === undefined ? { changed, restMs: 1000 } : { keep: true },
  );
}

export function useRun(dagId: string, runId?: string): UseQueryResult<Reply<"GET /ui/dags/{dag_id}/runs/{run_id}">> {
  return useApi("GET /ui/dags/{dag_id}/runs/{run_id}", runId === undefined ? null : runPath({ dagId, runId }), {
    changed: (notice, { run }) => onRun(run.key)(notice) || notice.dagIds.includes(dagId),
  });
}

/** One run's column of the grid. */
export function useRunCells(run: RunRecord | undefined): UseQueryResult<Grid> {
  return useApi("GET /ui/dags/{dag_id}/grid", run ? { dag_id: run.dagId, query: { key: [run.key] } } : null, {
    changed: run && onRun(run.key),
  });
}
