import type { ReactNode } from "react";
import { TASK_STATES } from "../../src/model/states.ts";
import { useApi } from "../api/hooks.ts";
import type { RunSummary, TaskState } from "../api/types.ts";
import { selecting } from "../dag/place.ts";
import { onRun, runPath } from "../dag/queries.ts";
import { Loaded } from "../parts/feedback.tsx";
import { number, words } from "../parts/format.ts";
import { Link, setQuery, useAddress } from "../parts/router.tsx";
import { Tile } from "../parts/state.tsx";
import { Pager, usePaging } from "../parts/table.tsx";
import { Duration } from "../parts/time.tsx";

interface Props {
  run: RunSummary;
  taskId: string;
  counts: Partial<Record<TaskState, number>>;
}

/** The instances of a mapped task in one run. */
export function InstanceList({ run, taskId, counts }: Props): ReactNode {
  const only = useAddress().query.get("only");
  const page = useApi(
    "GET /ui/dags/{dag_id}/runs/{run_id}/instances",
    {
      ...runPath(run),
      query: { ...usePaging(), task_id: taskId, state: TASK_STATES.filter((state) => state === only) },
    },
    { changed: onRun(run.key), restMs: 250, keep: true },
  );
  return (
    <div className="panel-body">
      <div className="tools">
        {TASK_STATES.filter((state) => counts[state] || state === only).map((state) => (
          <button
            key={state}
            type="button"
            className="button"
            aria-pressed={state === only}
            onClick={() => setQuery({ only: state === only ? null : state, page: null })}
          >
            <Tile state={state} />
            {number(counts[state] ?? 0)} {words(state)}
          </button>
        ))}
      </div>
      <Loaded query={page}>
        {({ instances, total }) => (
          <div>
            <ul className="rows" aria-label="Instances">
              {instances.map((instance) => (
                <li key={instance.mapIndex}>
                  <Tile state={instance.state} named />
                  <Link
                    className="clipped"
                    to={selecting({ dagId: run.dagId, runId: run.runId, taskId, mapIndex: instance.mapIndex })}
                  >
                    [{instance.mapIndex}] {instance.label}
                  </Link>
                  <span className="clipped muted reason">{instance.reason}</span>
                  <Duration of={instance} />
                </li>
              ))}
            </ul>
            <Pager total={total} />
          </div>
        )}
      </Loaded>
    </div>
  );
}
