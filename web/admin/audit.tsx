import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { onTopic, useApi } from "../api/hooks.ts";
import type { EventLog } from "../api/types.ts";
import { dagUrl } from "../dag/place.ts";
import { QuerySearch } from "../parts/controls.tsx";
import { Empty, Loaded } from "../parts/feedback.tsx";
import { words } from "../parts/format.ts";
import { Page } from "../parts/page.tsx";
import { Link, useAddress } from "../parts/router.tsx";
import { Pager, Table, usePaging } from "../parts/table.tsx";
import { Nothing, Time } from "../parts/time.tsx";

const MOST_SHOWN = 300;

function subject({ dag_id: dagId, run_id: runId, task_id: taskId }: EventLog): ReactNode {
  if (dagId === null) return <Nothing />;
  return <Link to={dagUrl({ dagId, runId, taskId })}>{taskId === null ? dagId : `${dagId} › ${taskId}`}</Link>;
}

/** `name: value` for each field that says something. */
function details({ extra, run_id }: EventLog): ReactNode {
  const text = Object.entries({ run: run_id, ...JSON.parse(extra ?? "{}") })
    .filter(([, value]) => value !== null && value !== false)
    .map(([name, value]) =>
      value === true ? name : `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
    )
    .join(", ");
  return (
    <small className="muted" title={extra ?? undefined}>
      {text.length > MOST_SHOWN ? `${text.slice(0, MOST_SHOWN)}…` : text}
    </small>
  );
}

export function AuditPage(): ReactNode {
  const { query } = useAddress();
  const typed = (name: string): string | undefined => query.get(name)?.trim() || undefined;
  const filters = {
    dag_id: typed("dag"),
    owner_pattern: typed("who"),
    event_pattern: typed("what")?.replaceAll(" ", "_"),
  };
  const log = useApi(
    "GET /api/v2/eventLogs",
    { query: { ...usePaging(), ...filters, order_by: "-when" } },
    { changed: onTopic("audit"), restMs: 500, keep: true },
  );
  const tools = (
    <div className="field-row filters">
      <QuerySearch name="who" label="Who" />
      <QuerySearch name="what" label="What" />
      <QuerySearch name="dag" label="DAG id" />
    </div>
  );
  return (
    <Page title="Audit log" about="Who changed what, newest first." tools={tools}>
      <div className="card">
        <Loaded query={log}>
          {({ event_logs, total_entries }) =>
            total_entries === 0 ? (
              <Empty
                icon={ScrollText}
                title={Object.values(filters).some(Boolean) ? "No entry matches" : "Nobody has changed anything yet"}
              />
            ) : (
              <>
                <Table
                  label="Audit log"
                  rows={event_logs}
                  keyOf={({ event_log_id }) => event_log_id}
                  columns={[
                    { name: "When", kind: "time", cell: ({ when }) => <Time at={Date.parse(when)} /> },
                    { name: "Who", cell: ({ owner }) => owner },
                    { name: "What", cell: ({ event }) => <strong>{words(event)}</strong> },
                    { name: "On", cell: subject },
                    { name: "Details", kind: "minor", cell: details },
                  ]}
                />
                <Pager total={total_entries} />
              </>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}
