import type { ReactNode } from "react";
import { instanceName } from "../../src/model/runs.ts";
import { summedUpState } from "../../src/model/states.ts";
import { useApi } from "../api/hooks.ts";
import { request, urlOf } from "../api/request.ts";
import type { CellDetails, TryRecord } from "../api/types.ts";
import { TaskHistory } from "../charts/task-history.tsx";
import { selecting } from "../dag/place.ts";
import { onRun, runPath } from "../dag/queries.ts";
import { LogView } from "../log/log-view.tsx";
import { CopyButton } from "../parts/controls.tsx";
import { Loaded } from "../parts/feedback.tsx";
import { number, words } from "../parts/format.ts";
import { Link, setQuery, useAddress, withQuery } from "../parts/router.tsx";
import { State, Tile } from "../parts/state.tsx";
import { Duration, RunDate } from "../parts/time.tsx";
import { InstanceList } from "./instance-list.tsx";
import { Actions, PanelHead, PanelTabs } from "./panel-head.tsx";
import { TaskSettings } from "./task-settings.tsx";
import { TryDetails } from "./try-details.tsx";
import { WhyBox } from "./why.tsx";

/** More than this, and the tries are a list to choose from. */
const MOST_TRY_BUTTONS = 4;

interface Props {
  dagId: string;
  runId: string;
  taskId: string;
  mapIndex: number;
}

export function CellPanel(props: Props): ReactNode {
  const cell = useApi(
    "GET /ui/dags/{dag_id}/runs/{run_id}/tasks/{task_id}",
    { ...runPath(props), task_id: props.taskId, query: { map_index: props.mapIndex } },
    { changed: (notice, { run }) => onRun(run.key)(notice) },
  );
  return <Loaded query={cell}>{(details) => <Cell {...props} {...details} />}</Loaded>;
}

function Cell({
  dagId,
  runId,
  taskId,
  mapIndex,
  run,
  task,
  instance,
  mapped,
  output,
  ...details
}: Props & CellDetails): ReactNode {
  const wanted = Number(useAddress().query.get("try"));
  const tries = details.tries.filter(({ tryNumber }) => tryNumber > 0);
  const shown = tries.find(({ tryNumber }) => tryNumber === wanted) ?? tries.at(-1);
  const state = instance?.state ?? summedUpState(mapped ?? {});
  const log = shown && {
    ...runPath(run),
    task_id: taskId,
    try_number: shown.tryNumber,
    query: { map_index: mapIndex },
  };
  return (
    <>
      <PanelHead title={instanceName({ taskId, mapIndex })}>
        <State state={state} />
        <Link to={selecting({ dagId, runId })}>
          Run <RunDate at={run.logicalDate} />
        </Link>
        {instance?.startDate != null && <Duration of={instance} />}
        {instance?.report?.label && <span className="tag">{instance.report.label}</span>}
        {mapIndex >= 0 && <Link to={selecting({ dagId, runId, taskId })}>All instances</Link>}
      </PanelHead>
      <Actions subject={{ run, task: { taskId, mapIndex } }} />
      <WhyBox
        run={run}
        taskId={taskId}
        mapIndex={mapIndex}
        state={state}
        reason={instance?.reason ?? instance?.report?.warning ?? null}
      />
      <PanelTabs
        beside={shown && tries.length > 1 && <TryPicker tries={tries} shown={shown} />}
        tabs={{
          Instances: instance === null && mapped && <InstanceList run={run} taskId={taskId} counts={mapped} />,
          Log: log && (
            <LogView
              key={log.try_number}
              download={urlOf("GET /ui/dags/{dag_id}/runs/{run_id}/tasks/{task_id}/logs/{try_number}/download", log)}
              read={(cursor, signal) =>
                request(
                  "GET /ui/dags/{dag_id}/runs/{run_id}/tasks/{task_id}/logs/{try_number}",
                  { ...log, query: { ...log.query, cursor } },
                  signal,
                )
              }
            />
          ),
          Details: (
            <div className="panel-body">
              {shown && (
                <TryDetails of={shown} dueAt={shown.tryNumber === instance?.tryNumber ? instance.dueAt : null} />
              )}
              {task ? (
                <TaskSettings dagId={dagId} runId={runId} task={task} />
              ) : (
                <p>The DAG no longer has this task.</p>
              )}
            </div>
          ),
          Output: output && <Output {...output} />,
          History: <TaskHistory dagId={dagId} taskId={taskId} />,
        }}
      />
    </>
  );
}

function TryPicker({ tries, shown }: { tries: TryRecord[]; shown: TryRecord }): ReactNode {
  if (tries.length > MOST_TRY_BUTTONS) {
    return (
      <select aria-label="Try" value={shown.tryNumber} onChange={({ target }) => setQuery({ try: target.value })}>
        {tries.map(({ tryNumber, state }) => (
          <option key={tryNumber} value={tryNumber}>
            Try {tryNumber} · {words(state)}
          </option>
        ))}
      </select>
    );
  }
  return (
    <nav className="tries" aria-label="Tries">
      <span className="muted">Try</span>
      {tries.map(({ tryNumber, state }) => (
        <Link
          key={tryNumber}
          to={withQuery({ try: tryNumber })}
          aria-label={`Try ${tryNumber}: ${words(state)}`}
          aria-current={tryNumber === shown.tryNumber || undefined}
        >
          <Tile state={state} />
          {tryNumber}
        </Link>
      ))}
    </nav>
  );
}

function Output({ text, bytes, truncated }: NonNullable<CellDetails["output"]>): ReactNode {
  return (
    <div className="panel-body">
      <div className="stack">
        <div className="page-head muted">
          {number(bytes)} bytes{truncated && ", of which this is the start"}
          <CopyButton text={text} label="Copy the output" />
        </div>
        <pre className="block">{text}</pre>
      </div>
    </div>
  );
}
