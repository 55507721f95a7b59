import { Database, Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import { parseObject } from "../actions/params.ts";
import { onTopic, useApi, useMay } from "../api/hooks.ts";
import { request } from "../api/request.ts";
import type { Asset, AssetEvent } from "../api/types.ts";
import { dagUrl, type Target } from "../dag/place.ts";
import { CodeField, IconButton, QuerySearch } from "../parts/controls.tsx";
import { FormDialog, textOf } from "../parts/dialog.tsx";
import { Empty, Loaded } from "../parts/feedback.tsx";
import { Page } from "../parts/page.tsx";
import { Link, useAddress, withQuery } from "../parts/router.tsx";
import { Pager, Table, usePaging } from "../parts/table.tsx";
import { Ago, Nothing, Time } from "../parts/time.tsx";

const live = { changed: onTopic("assets", "dags"), restMs: 500, keep: true };

function links(targets: Target[]): ReactNode {
  if (targets.length === 0) return <Nothing />;
  return targets.map((target) => (
    <div key={dagUrl(target)}>
      <Link to={dagUrl(target)}>{target.taskId ? `${target.dagId} › ${target.taskId}` : target.dagId}</Link>
    </div>
  ));
}

export function AssetsPage(): ReactNode {
  const { query } = useAddress();
  const mayPost = useMay("Op");
  const [posting, setPosting] = useState<Asset>();
  const assets = useApi(
    "GET /api/v2/assets",
    { query: { ...usePaging(), name_pattern: query.get("q") ?? undefined } },
    live,
  );
  const chosen = assets.data?.assets.find(({ name }) => name === query.get("asset"));
  const post = async (form: FormData, { id }: Asset): Promise<unknown> =>
    request("POST /api/v2/assets/events", {
      body: { asset_id: id, extra: parseObject("Extra", textOf(form, "extra")) },
    });
  return (
    <Page
      title="Assets"
      about="Data that tasks update, and that other DAGs wait for."
      tools={<QuerySearch label="Search assets" />}
    >
      <div className="card">
        <Loaded query={assets}>
          {({ assets, total_entries }) =>
            total_entries === 0 ? (
              <Empty icon={Database} title={query.has("q") ? "No asset matches" : "No assets yet"}>
                An asset appears when a task names it in <code>outlets</code>, or a DAG in its schedule.
              </Empty>
            ) : (
              <>
                <Table
                  label="Assets"
                  rows={assets}
                  keyOf={({ id }) => id}
                  columns={[
                    {
                      name: "Asset",
                      cell: ({ name }) => (
                        <Link className="name" to={withQuery({ asset: name })}>
                          {name}
                        </Link>
                      ),
                    },
                    {
                      name: "Updated by",
                      kind: "minor",
                      cell: (asset) =>
                        links(asset.producing_tasks.map((task) => ({ dagId: task.dag_id, taskId: task.task_id }))),
                    },
                    {
                      name: "Starts",
                      kind: "minor",
                      cell: (asset) => links(asset.scheduled_dags.map((dag) => ({ dagId: dag.dag_id }))),
                    },
                    {
                      name: "Last update",
                      cell: ({ last_asset_event: last }) => (last ? <Ago at={Date.parse(last.timestamp)} /> : "never"),
                    },
                    mayPost && {
                      name: "Actions",
                      kind: "actions",
                      cell: (asset) => (
                        <IconButton
                          icon={Send}
                          label={`Post an event for ${asset.name}`}
                          onClick={() => setPosting(asset)}
                        />
                      ),
                    },
                  ]}
                />
                <Pager total={total_entries} />
              </>
            )
          }
        </Loaded>
      </div>
      {Boolean(assets.data?.total_entries) && <Events asset={chosen} />}
      {posting && (
        <FormDialog
          title={`Post an event for ${posting.name}`}
          verb="Post"
          onSubmit={(form) => post(form, posting)}
          onClose={() => setPosting(undefined)}
        >
          <p className="muted">The DAGs that wait for this asset take it as updated.</p>
          <CodeField label="Extra" name="extra" placeholder="{}" hint="Optional. A JSON object." />
        </FormDialog>
      )}
    </Page>
  );
}

function source({ source_dag_id: dagId, source_run_id, source_task_id, source_map_index }: AssetEvent): ReactNode {
  if (dagId === null) return "Posted from outside";
  return links([{ dagId, runId: source_run_id, taskId: source_task_id, mapIndex: source_map_index }]);
}

function Events({ asset }: { asset: Asset | undefined }): ReactNode {
  const events = useApi(
    "GET /api/v2/assets/events",
    { query: { asset_id: asset?.id, order_by: "-timestamp", limit: 25 } },
    live,
  );
  return (
    <>
      <div className="page-head">
        <h2>Latest events{asset && ` of ${asset.name}`}</h2>
        {asset && <Link to={withQuery({ asset: null })}>Show all assets' events</Link>}
      </div>
      <div className="card">
        <Loaded query={events}>
          {({ asset_events }) =>
            asset_events.length === 0 ? (
              <Empty icon={Database} title="No events yet" />
            ) : (
              <Table
                label="Events"
                rows={asset_events}
                keyOf={({ id }) => id}
                columns={[
                  { name: "When", kind: "time", cell: ({ timestamp }) => <Time at={Date.parse(timestamp)} /> },
                  { name: "Asset", cell: ({ name }) => name },
                  { name: "Source", kind: "minor", cell: source },
                  {
                    name: "Started",
                    kind: "minor",
                    cell: (event) =>
                      links(event.created_dagruns.map((run) => ({ dagId: run.dag_id, runId: run.run_id }))),
                  },
                  {
                    name: "Extra",
                    kind: "minor",
                    cell: ({ extra }) =>
                      Object.keys(extra).length > 0 ? <code>{JSON.stringify(extra)}</code> : <Nothing />,
                  },
                ]}
              />
            )
          }
        </Loaded>
      </div>
    </>
  );
}
