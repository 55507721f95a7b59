import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useMay } from "../api/hooks.ts";
import { request } from "../api/request.ts";
import type { DagStructure } from "../api/types.ts";
import { FormDialog } from "../parts/dialog.tsx";
import { elapsed } from "../parts/format.ts";
import { Link, navigate, withQuery } from "../parts/router.tsx";
import { Facts } from "../parts/table.tsx";
import { Time } from "../parts/time.tsx";
import { toast } from "../parts/toast.tsx";
import { PlaceLink } from "./problems.tsx";

export function DetailsView({ dag, spec }: DagStructure): ReactNode {
  const [deleting, setDeleting] = useState(false);
  const { dagId, nextTick } = dag;
  const remove = async (): Promise<void> => {
    await request("DELETE /api/v2/dags/{dag_id}", { dag_id: dagId });
    navigate("./");
    toast(`Deleted ${dagId}`);
  };
  return (
    <div className="view-scroll">
      <Facts
        of={{
          Description: dag.description,
          Tags: dag.tags.length > 0 && dag.tags.join(", "),
          Tasks: spec.tasks.length,
          Schedule: <code>{dag.scheduleText}</code>,
          "Time zone": dag.timezone,
          "Next run": nextTick && <Time at={nextTick.runAfter} />,
          "Start date": spec.startDate !== null && <Time at={spec.startDate} />,
          "End date": spec.endDate !== null && <Time at={spec.endDate} />,
          Catchup: spec.catchup ? "On" : "Off",
          "Max active runs": spec.maxActiveRuns,
          "Max active tasks": spec.maxActiveTasks,
          "Run timeout": spec.dagrunTimeoutMs !== null && elapsed(spec.dagrunTimeoutMs),
          Deadline: spec.deadlineMs !== null && `${elapsed(spec.deadlineMs)} after a run is due`,
          "A run fails when": spec.runOutcome === "all" ? "any task fails" : "a leaf task fails",
          File: <PlaceLink place={spec.place ?? { file: dag.file, line: null, column: null }} />,
          Version: <code>{dag.version.slice(0, 12)}</code>,
          Loaded: <Time at={dag.loadedAt} />,
        }}
      />
      <div className="tools">
        <Link className="button" to={withQuery({ dag: dagId }, "./audit")}>
          Audit log
        </Link>
        {useMay("Op") && (
          <button type="button" className="button" onClick={() => setDeleting(true)}>
            <Trash2 />
            Delete DAG
          </button>
        )}
      </div>
      {deleting && (
        <FormDialog
          title={`Delete ${dagId}?`}
          verb="Delete"
          danger
          onSubmit={remove}
          onClose={() => setDeleting(false)}
        >
          <p>
            All its runs, logs and outputs are deleted for good. While a file defines it, the DAG comes back with no
            history, and its schedule starts again.
          </p>
        </FormDialog>
      )}
    </div>
  );
}
