import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { request } from "../api/request.ts";
import type { RunRecord } from "../api/types.ts";
import { selecting } from "../dag/place.ts";
import { codeUrl } from "../dag/problems.tsx";
import { useRun, useRunCells } from "../dag/queries.ts";
import { countsAt, stateAt } from "../grid/rows.ts";
import { IconButton } from "../parts/controls.tsx";
import { FormDialog } from "../parts/dialog.tsx";
import { Loaded } from "../parts/feedback.tsx";
import { count, words } from "../parts/format.ts";
import { Section } from "../parts/page.tsx";
import { Link, navigate } from "../parts/router.tsx";
import { State, StateCounts, Tile } from "../parts/state.tsx";
import { Facts } from "../parts/table.tsx";
import { Duration, RunDate, Time } from "../parts/time.tsx";
import { Actions, PanelHead } from "./panel-head.tsx";
import { WhyBox } from "./why.tsx";

const MOST_NOTABLE = 12;

export function RunPanel({ dagId, runId }: { dagId: string; runId: string }): ReactNode {
  return <Loaded query={useRun(dagId, runId)}>{({ run }) => <Run run={run} />}</Loaded>;
}

function Run({ run }: { run: RunRecord }): ReactNode {
  const [deleting, setDeleting] = useState(false);
  const { dagId, runId } = run;
  const remove = async (): Promise<void> => {
    await request("DELETE /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}", { dag_id: dagId, dag_run_id: runId });
    navigate(selecting({ dagId }));
  };
  return (
    <>
      <PanelHead
        title={
          <>
            Run <RunDate at={run.logicalDate} />
          </>
        }
      >
        <State state={run.state} />
        {run.startDate !== null && <Duration of={run} />}
        <span className="tag">{words(run.type)}</span>
        {run.side && <span className="tag">side run</span>}
      </PanelHead>
      <Actions subject={{ run }}>
        <IconButton icon={Trash2} label="Delete the run" onClick={() => setDeleting(true)} />
      </Actions>
      <WhyBox run={run} state={run.state} reason={run.reason} />
      <div className="panel-body ruled">
        <Tasks run={run} />
        <Section title="Run">
          <Facts
            of={{
              "Run id": <code>{runId}</code>,
              "Interval start": <Time at={run.intervalStart} />,
              "Interval end": <Time at={run.intervalEnd} />,
              Queued: <Time at={run.queuedAt} />,
              Started: run.startDate !== null && <Time at={run.startDate} />,
              Ended: run.endDate !== null && <Time at={run.endDate} />,
              "Triggered by": run.triggeredBy,
              Cleared: run.clearNumber > 0 && count(run.clearNumber, "time"),
              Version: (
                <Link to={codeUrl()}>
                  <code>{run.version.slice(0, 8)}</code>
                </Link>
              ),
            }}
          />
        </Section>
        {run.conf && (
          <Section title="Conf">
            <pre className="block">{JSON.stringify(run.conf, null, 2)}</pre>
          </Section>
        )}
      </div>
      {deleting && (
        <FormDialog title="Delete this run?" verb="Delete" danger onSubmit={remove} onClose={() => setDeleting(false)}>
          <p>
            <code>{runId}</code> is deleted for good, with its logs and outputs. To run it again, clear it instead.
          </p>
        </FormDialog>
      )}
    </>
  );
}

/** The run's tasks by state, and links to those worth a look. */
function Tasks({ run }: { run: RunRecord }): ReactNode {
  const grid = useRunCells(run).data;
  const column = grid?.runs[0];
  if (grid === undefined || column === undefined) return null;
  const notable = grid.taskIds.flatMap((taskId, place) => {
    const state = stateAt(grid.states, column, { kind: "task", id: taskId, places: [place], mapIndex: -1 });
    const warned = column.warned.includes(taskId);
    return state && (warned || ["failed", "running", "up_for_retry"].includes(state))
      ? [{ taskId, state, warned }]
      : [];
  });
  return (
    <Section title="Tasks">
      <StateCounts counts={countsAt(grid.states, column, grid.taskIds.keys())} />
      {notable.length > 0 && (
        <ul className="rows">
          {notable.slice(0, MOST_NOTABLE).map(({ taskId, state, warned }) => (
            <li key={taskId}>
              <Tile state={state} />
              <Link to={selecting({ dagId: run.dagId, runId: run.runId, taskId })}>{taskId}</Link>
              <span className="end muted">{warned ? "a check did not pass" : words(state)}</span>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
