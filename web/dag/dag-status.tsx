import type { ReactNode } from "react";
import { useAction, useMay } from "../api/hooks.ts";
import { request } from "../api/request.ts";
import type { DagStructure } from "../api/types.ts";
import { Ago, Nothing } from "../parts/time.tsx";
import { toast, toastError } from "../parts/toast.tsx";

type Props = { dag: DagStructure["dag"] };

export function PauseSwitch({ dag: { dagId, paused } }: Props): ReactNode {
  const { mutate } = useAction(async (pause: boolean) => {
    await request("PATCH /api/v2/dags/{dag_id}", { dag_id: dagId, body: { is_paused: pause } });
    toast(`${pause ? "Paused" : "Unpaused"} ${dagId}`);
  });
  if (!useMay("Op")) return null;
  return (
    <button
      type="button"
      role="switch"
      className="switch"
      aria-checked={!paused}
      aria-label={`${dagId} is active`}
      title={paused ? "Unpause" : "Pause"}
      onClick={() => mutate(!paused, toastError)}
    />
  );
}

export function DagFlags({ dag: { paused, stale, broken } }: Props): ReactNode {
  return (
    <>
      {paused && (
        <span className="tag" data-tone="warning">
          Paused
        </span>
      )}
      {broken && (
        <span className="tag" data-tone="danger" title="Its file no longer loads, so it runs its last good version.">
          Import error
        </span>
      )}
      {stale && (
        <span className="tag" title="No file defines it any more. It keeps its history, and gets no new runs.">
          Removed
        </span>
      )}
    </>
  );
}

export function NextRun({ dag: { nextTick, paused, stale } }: Props): ReactNode {
  return nextTick === null || paused || stale ? <Nothing /> : <Ago at={nextTick.runAfter} />;
}
