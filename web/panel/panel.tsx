import "./panel.css";
import { Maximize2, Minimize2, X } from "lucide-react";
import type { ReactNode } from "react";
import { request } from "../api/request.ts";
import type { DagSpec } from "../api/types.ts";
import { selecting, usePlace } from "../dag/place.ts";
import { LogView } from "../log/log-view.tsx";
import { Boundary } from "../parts/boundary.tsx";
import { IconButton } from "../parts/controls.tsx";
import { navigate, useAddress, withQuery } from "../parts/router.tsx";
import { useShortcut } from "../parts/shortcut.ts";
import { preference, useSignal } from "../parts/signal.ts";
import { CellPanel } from "./cell-panel.tsx";
import { PanelHead } from "./panel-head.tsx";
import { RunPanel } from "./run-panel.tsx";
import { TaskPanel } from "./task-panel.tsx";

const panelWidth = preference("panel", "narrow");

/** Tells of whatever the address selects, beside any view. */
export function Panel({ spec }: { spec: DagSpec }): ReactNode {
  const place = usePlace();
  const { dagId, runId, taskId, callbackId, mapIndex } = place;
  const { query } = useAddress();
  const acting = query.has("do");
  const wide = useSignal(panelWidth) === "wide";
  const close = (): void => {
    // Views other than the grid go on showing the selected run.
    navigate(
      query.has("view") && runId !== undefined
        ? selecting({ dagId, runId }, { tab: null, panel: "closed" })
        : selecting({ dagId }, { tab: null }),
    );
    document.querySelector<HTMLElement>("[role=grid]")?.focus();
  };
  useShortcut("Escape", () => (acting ? navigate(withQuery({ do: null }), { replace: true }) : close()));

  let content: ReactNode;
  if (runId === undefined) content = taskId !== undefined && <TaskPanel spec={spec} taskId={taskId} />;
  else if (callbackId !== undefined) content = <CallbackPanel dagId={dagId} runId={runId} callbackId={callbackId} />;
  else if (taskId === undefined) content = <RunPanel dagId={dagId} runId={runId} />;
  else content = <CellPanel dagId={dagId} runId={runId} taskId={taskId} mapIndex={mapIndex} />;
  if (!content || query.get("panel") === "closed") return null;
  return (
    <aside className="panel" aria-label="Selection" data-wide={wide ? "" : undefined}>
      <div className="panel-buttons">
        <IconButton
          icon={wide ? Minimize2 : Maximize2}
          label={wide ? "Narrow the panel" : "Widen the panel"}
          onClick={() => panelWidth.set(wide ? "narrow" : "wide")}
        />
        <IconButton icon={X} label="Close the panel" onClick={close} />
      </div>
      <Boundary key={JSON.stringify(place)}>{content}</Boundary>
    </aside>
  );
}

function CallbackPanel({ dagId, runId, callbackId }: Record<"dagId" | "runId" | "callbackId", string>): ReactNode {
  const path = { dag_id: dagId, run_id: runId, callback_id: callbackId };
  return (
    <>
      <PanelHead title="Callback log">
        <span className="clipped">{runId}</span>
      </PanelHead>
      <LogView
        read={(cursor, signal) =>
          request(
            "GET /ui/dags/{dag_id}/runs/{run_id}/callbacks/{callback_id}/log",
            { ...path, query: { cursor } },
            signal,
          )
        }
      />
    </>
  );
}
