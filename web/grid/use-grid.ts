import type { UseQueryResult } from "@tanstack/react-query";
import { onTopic, useApi } from "../api/hooks.ts";
import { request } from "../api/request.ts";
import type { ChangeNotice, Endpoints, Grid } from "../api/types.ts";

export type GridQuery = Endpoints["GET /ui/dags/{dag_id}/grid"]["query"];

/** Windows start at multiples of this, so that scrolling asks for a new one only now and then. */
const STEP = 20;
const MOST_RUNS = 400;

/** The runs to fetch when `columns` are in view, with `newer` runs to their right. */
export function windowAround(newer: number, columns: number): { offset: number; limit: number } {
  return {
    offset: Math.max(0, Math.floor(newer / STEP) - 1) * STEP,
    limit: Math.min(MOST_RUNS, (Math.ceil(columns / STEP) + 3) * STEP),
  };
}

/** A window of runs. While only their tasks change, only those runs are fetched again. */
export function useGrid(dagId: string, query: GridQuery): UseQueryResult<Grid> {
  const reshapes = (notice: ChangeNotice): boolean => notice.dagIds.includes(dagId) || onTopic("dags")(notice);
  const changedKeys = (grid: Grid, notices: ChangeNotice[]): number[] => {
    const named = new Set(notices.flatMap(({ runKeys }) => runKeys));
    return grid.runs.map(({ key }) => key).filter((key) => named.has(key));
  };
  return useApi(
    "GET /ui/dags/{dag_id}/grid",
    { dag_id: dagId, query },
    {
      keep: true,
      changed: (notice, grid) => reshapes(notice) || changedKeys(grid, [notice]).length > 0,
      async patch(grid, notices) {
        if (notices.some(reshapes)) return undefined;
        const key = changedKeys(grid, notices);
        const part = await request("GET /ui/dags/{dag_id}/grid", {
          dag_id: dagId,
          query: { key, limit: key.length, unfold: query.unfold },
        });
        // Rows that only other runs have come last, so the same rows at the start mean the same layout.
        if (part.runs.length < key.length || part.taskIds.some((id, row) => id !== grid.taskIds[row])) return undefined;
        const fresh = new Map(part.runs.map((run) => [run.key, run]));
        return { ...grid, runs: grid.runs.map((run) => fresh.get(run.key) ?? run) };
      },
    },
  );
}
