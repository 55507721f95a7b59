import type { ReactNode } from "react";
import type { DagSpec } from "../api/types.ts";
import { TaskHistory } from "../charts/task-history.tsx";
import { PanelHead, PanelTabs } from "./panel-head.tsx";
import { TaskSettings } from "./task-settings.tsx";

/** A task across its runs. */
export function TaskPanel({ spec, taskId }: { spec: DagSpec; taskId: string }): ReactNode {
  const task = spec.tasks.find(({ id }) => id === taskId);
  return (
    <>
      <PanelHead title={taskId}>{task ? "Across runs" : "The DAG's newest version has no such task."}</PanelHead>
      <PanelTabs
        tabs={{
          History: <TaskHistory dagId={spec.id} taskId={taskId} />,
          Details: task && (
            <div className="panel-body">
              <TaskSettings dagId={spec.id} task={task} />
            </div>
          ),
        }}
      />
    </>
  );
}
