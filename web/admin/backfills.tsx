import { Ban, CalendarRange, Pause, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { onTopic, useAction, useApi, useMay } from "../api/hooks.ts";
import { request } from "../api/request.ts";
import type { BackfillProgress } from "../api/types.ts";
import { dagUrl } from "../dag/place.ts";
import { useStructure } from "../dag/queries.ts";
import { IconButton } from "../parts/controls.tsx";
import { FormDialog } from "../parts/dialog.tsx";
import { Empty, Loaded } from "../parts/feedback.tsx";
import { number } from "../parts/format.ts";
import { Meter, Page } from "../parts/page.tsx";
import { Link } from "../parts/router.tsx";
import { Table } from "../parts/table.tsx";
import { Ago, DagZone, RunDate } from "../parts/time.tsx";
import { toastError } from "../parts/toast.tsx";

export function BackfillsPage(): ReactNode {
  return (
    <Page title="Backfills" about="Ranges of past intervals that someone asked to run.">
      <BackfillList />
    </Page>
  );
}

export function BackfillList({ dagId }: { dagId?: string }): ReactNode {
  const mayChange = useMay("Op");
  const query = useApi(
    "GET /ui/backfills",
    { query: { dag_id: dagId } },
    {
      changed: (notice, backfills) =>
        onTopic("backfills")(notice) || backfills.some((one) => notice.dagIds.includes(one.dagId)),
      restMs: 250,
    },
  );
  return (
    <div className="card">
      <Loaded query={query}>
        {(backfills) =>
          backfills.length === 0 ? (
            <Empty icon={CalendarRange} title="No backfills yet">
              {mayChange && "Backfill, at the top of a DAG's page, starts one."}
            </Empty>
          ) : (
            <Table
              label="Backfills"
              rows={backfills}
              keyOf={({ id }) => id}
              columns={[
                { name: "Backfill", cell: (backfill) => <Range {...backfill} /> },
                { name: "Progress", cell: (backfill) => <Progress {...backfill} /> },
                {
                  name: "Started",
                  kind: "minor",
                  cell: ({ createdAt, createdBy }) => (
                    <>
                      <Ago at={createdAt} /> <span className="muted">by {createdBy}</span>
                    </>
                  ),
                },
                mayChange && { name: "Actions", kind: "actions", cell: (backfill) => <Steering {...backfill} /> },
              ]}
            />
          )
        }
      </Loaded>
    </div>
  );
}

function Range({ dagId, from, to, state }: BackfillProgress): ReactNode {
  return (
    <DagZone value={useStructure(dagId).data?.dag.timezone ?? "UTC"}>
      <div className="tools">
        <Link className="name" to={dagUrl({ dagId })}>
          {dagId}
        </Link>
        <span className="tag" data-tone={state === "paused" ? "warning" : undefined}>
          {state}
        </span>
      </div>
      <small className="muted">
        <RunDate at={from} /> to <RunDate at={to} />
      </small>
    </DagZone>
  );
}

function Progress({ total, passedOver, runs: { success, failed, running } }: BackfillProgress): ReactNode {
  const notes = Object.entries({ failed, running, "left alone": passedOver }).filter(([, amount]) => amount > 0);
  return (
    <div className="load">
      <span>
        {number(success + failed + passedOver)} of {number(total)} done
        <span className="muted">{notes.map(([name, amount]) => `, ${number(amount)} ${name}`)}</span>
      </span>
      <Meter total={total} parts={{ scheduled: passedOver, success, failed, running }} />
    </div>
  );
}

function Steering({ id, state }: BackfillProgress): ReactNode {
  const [cancelling, setCancelling] = useState(false);
  const steer = (action: "pause" | "unpause" | "cancel"): Promise<unknown> =>
    request(`PUT /api/v2/backfills/{backfill_id}/${action}`, { backfill_id: id });
  const { mutate } = useAction(steer);
  if (state !== "running" && state !== "paused") return null;
  return (
    <>
      {state === "running" ? (
        <IconButton icon={Pause} label="Pause the backfill" onClick={() => mutate("pause", toastError)} />
      ) : (
        <IconButton icon={Play} label="Resume the backfill" onClick={() => mutate("unpause", toastError)} />
      )}
      <IconButton icon={Ban} label="Cancel the backfill" onClick={() => setCancelling(true)} />
      {cancelling && (
        <FormDialog
          title="Cancel this backfill?"
          verb="Cancel the backfill"
          danger
          onSubmit={() => steer("cancel")}
          onClose={() => setCancelling(false)}
        >
          <p>It starts no more runs, and cannot be resumed. Runs that have started go on.</p>
        </FormDialog>
      )}
    </>
  );
}
