import { useMemo } from "react";
import { pageUrl } from "../../src/model/callbacks.ts";
import { type QueryChanges, useAddress, withQuery } from "../parts/router.tsx";

/** A DAG, one of its runs or tasks, or a cell. */
export interface Target {
  dagId: string;
  runId?: string | null;
  taskId?: string | null;
  mapIndex?: number;
}

/** What the address of a DAG's page selects. */
export interface Place {
  dagId: string;
  runId: string | undefined;
  taskId: string | undefined;
  callbackId: string | undefined;
  mapIndex: number;
}

/** How the page is looked at, which stays as it is when something else is selected. */
const KEPT = ["view", "tab", "q", "state", "type", "until"];

export function dagUrl({ dagId, runId, taskId, mapIndex }: Target): string {
  if (runId != null) return pageUrl(".", dagId, runId, taskId ?? undefined, mapIndex);
  return `./dags/${encodeURIComponent(dagId)}${taskId == null ? "" : `/tasks/${encodeURIComponent(taskId)}`}`;
}

/** Selects something else in the view that is open. */
export function selecting(target: Target, changes: QueryChanges = {}): string {
  const query = new URLSearchParams(location.search);
  return withQuery({ ...Object.fromEntries(KEPT.map((name) => [name, query.get(name)])), ...changes }, dagUrl(target));
}

export function usePlace(): Place {
  const { path, query } = useAddress();
  return useMemo(() => {
    const after = (name: string): string | undefined => path.find((_, at) => at % 2 === 1 && path[at - 1] === name);
    const mapIndex = Number.parseInt(query.get("map_index") ?? "", 10);
    return {
      dagId: after("dags") ?? "",
      runId: after("runs"),
      taskId: after("tasks"),
      callbackId: after("callbacks"),
      mapIndex: mapIndex >= 0 ? mapIndex : -1,
    };
  }, [path, query]);
}
