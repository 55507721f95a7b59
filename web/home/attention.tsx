import { BellOff, CircleCheck, CircleX, Clock, FileX, type LucideIcon, OctagonPause } from "lucide-react";
import { type ReactNode, useState } from "react";
import { instanceName } from "../../src/model/runs.ts";
import type { Concern, FailedCallback, Home } from "../api/types.ts";
import { dagUrl } from "../dag/place.ts";
import { SourceLine } from "../dag/problems.tsx";
import { count } from "../parts/format.ts";
import { Link } from "../parts/router.tsx";
import { Ago, DagZone, RunDate } from "../parts/time.tsx";

const FIRST_SHOWN = 4;

/** What needs a person now, worst first. */
export function Attention({ home }: { home: Home }): ReactNode {
  const { failing, late, blocked, importErrors, failedCallbacks, dags } = home;
  if ([failing, late, blocked, importErrors, failedCallbacks].every((list) => list.length === 0)) {
    return (
      dags.length > 0 && (
        <p className="card all-clear">
          <CircleCheck />
          Nothing is failing, late or blocked.
        </p>
      )
    );
  }
  const zones = new Map(dags.map(({ dagId, timezone }) => [dagId, timezone]));
  const rows = (concerns: Concern[]): ReactNode[] =>
    concerns.map((concern) => (
      <DagZone key={`${concern.dagId} ${concern.runId}`} value={zones.get(concern.dagId) ?? "UTC"}>
        <ConcernRow {...concern} />
      </DagZone>
    ));
  return (
    <section className="card attention" aria-label="Needs attention">
      <Group name="Failing" icon={CircleX} tone="danger" rows={rows(failing)} />
      <Group name="Late" icon={Clock} tone="warning" rows={rows(late)} />
      <Group name="Blocked" icon={OctagonPause} tone="warning" rows={rows(blocked)} />
      <Group
        name="Import errors"
        icon={FileX}
        tone="danger"
        rows={importErrors.map((problem) => (
          <li key={JSON.stringify(problem)} className="import-error">
            <SourceLine problem={problem} />
          </li>
        ))}
      />
      <Group
        name="Failed callbacks"
        icon={BellOff}
        tone="warning"
        rows={failedCallbacks.map((callback) => <CallbackRow key={callback.id} {...callback} />)}
      />
    </section>
  );
}

function Group({
  name,
  icon: Icon,
  tone,
  rows,
}: {
  name: string;
  icon: LucideIcon;
  tone: string;
  rows: ReactNode[];
}): ReactNode {
  const [all, setAll] = useState(false);
  if (rows.length === 0) return null;
  return (
    <div className="attention-group">
      <h2 data-tone={tone}>
        <Icon />
        {name} <span className="muted">{rows.length}</span>
      </h2>
      <ul aria-label={name}>
        {all ? rows : rows.slice(0, FIRST_SHOWN)}
        {rows.length > FIRST_SHOWN && (
          <li>
            <button type="button" className="button quiet" onClick={() => setAll(!all)}>
              {all ? "Show fewer" : `Show ${rows.length - FIRST_SHOWN} more`}
            </button>
          </li>
        )}
      </ul>
    </div>
  );
}

function ConcernRow({ dagId, runId, taskId, mapIndex, logicalDate, reason, since }: Concern): ReactNode {
  return (
    <li>
      <Link className="concern" to={dagUrl({ dagId, runId, taskId, mapIndex })}>
        <span>
          <strong>
            {dagId}
            {taskId !== null && ` › ${instanceName({ taskId, mapIndex })}`}
          </strong>
          <RunDate at={logicalDate} />
        </span>
        <span className="clipped" title={reason}>
          {reason}
        </span>
        <Ago at={since} />
      </Link>
    </li>
  );
}

function CallbackRow({ id, dagId, runId, taskId, target, attempts, error, dueAt }: FailedCallback): ReactNode {
  return (
    <li>
      <Link className="concern" to={`${dagUrl({ dagId, runId })}/callbacks/${id}`}>
        <span>
          <strong>
            {dagId}
            {taskId !== null && ` › ${taskId}`}
          </strong>
          {target.event} {target.kind === "listener" ? "listener" : "callback"}, {count(attempts, "attempt")}
        </span>
        <span className="clipped" title={error ?? undefined}>
          {error}
        </span>
        {dueAt > Date.now() ? (
          <span className="when">
            retry <Ago at={dueAt} />
          </span>
        ) : (
          <Ago at={dueAt} />
        )}
      </Link>
    </li>
  );
}
