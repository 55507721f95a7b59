import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { useApi } from "../api/hooks.ts";
import type { RunRecord } from "../api/types.ts";
import { IconButton } from "../parts/controls.tsx";
import { runDate } from "../parts/format.ts";
import { navigate, useAddress } from "../parts/router.tsx";
import { useZone } from "../parts/time.tsx";
import { selecting, usePlace } from "./place.ts";
import { useRun } from "./queries.ts";

const AROUND = 15;

interface ShownRun {
  /** Null when the DAG has no runs, and undefined while that is not known. */
  run: RunRecord | null | undefined;
  picker: ReactNode;
}

/** For the views of one run: the selected one, or else the latest, with a control that goes to its neighbours. */
export function useShownRun(): ShownRun {
  const { dagId, runId, taskId } = usePlace();
  const zone = useZone();
  const panel = useAddress().query.get("panel") ?? (runId === undefined && taskId === undefined ? "closed" : null);
  const selected = useRun(dagId, runId);
  const offset = Math.max(0, (selected.data?.offset ?? 0) - AROUND);
  const nearby = useApi(
    "GET /ui/dags/{dag_id}/grid",
    { dag_id: dagId, query: { offset, limit: 2 * AROUND } },
    { changed: ({ dagIds }) => dagIds.includes(dagId), restMs: 500, keep: true },
  ).data?.runs;
  const run = useRun(dagId, runId ?? nearby?.[0]?.runId).data?.run;
  if (nearby?.length === 0 || selected.isError) return { run: null, picker: null };
  const runs = nearby ?? [];
  const at = runs.findIndex((other) => other.runId === (runId ?? run?.runId));
  const go = (to: string | undefined): void => navigate(selecting({ dagId, runId: to, taskId }, { panel }));
  const picker = (
    <div className="run-picker">
      <select aria-label="Run" value={runs[at]?.runId ?? ""} onChange={({ target }) => go(target.value)}>
        {runs.map(({ runId, logicalDate, state, side }) => (
          <option key={runId} value={runId}>
            {runDate(logicalDate, zone)} · {state}
            {side && " · side run"}
          </option>
        ))}
      </select>
      <IconButton
        icon={ChevronLeft}
        label="Earlier run"
        disabled={!runs[at + 1]}
        onClick={() => go(runs[at + 1]?.runId)}
      />
      <IconButton icon={ChevronRight} label="Later run" disabled={at <= 0} onClick={() => go(runs[at - 1]?.runId)} />
    </div>
  );
  return { run, picker };
}
