import { SearchX, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import type { DagOverview } from "../api/types.ts";
import { DagFlags, NextRun, PauseSwitch } from "../dag/dag-status.tsx";
import { dagUrl } from "../dag/place.ts";
import { QuerySearch, QuerySelect } from "../parts/controls.tsx";
import { Empty } from "../parts/feedback.tsx";
import { durationOf, elapsed, runDate } from "../parts/format.ts";
import { Link, useAddress, withQuery } from "../parts/router.tsx";
import { Tile } from "../parts/state.tsx";
import { Pager, Table, usePaging } from "../parts/table.tsx";
import { Ago, DagZone, RunDate, useZone } from "../parts/time.tsx";

const FILTERS: Record<string, (dag: DagOverview) => boolean> = {
  Failing: ({ recentRuns }) => recentRuns.findLast(({ endDate }) => endDate !== null)?.state === "failed",
  Running: ({ recentRuns }) => recentRuns.some(({ state }) => state === "running"),
  Active: ({ paused, stale }) => !paused && !stale,
  Paused: ({ paused }) => paused,
};

const inZone = (View: (props: { dag: DagOverview }) => ReactNode) => (dag: DagOverview) => (
  <DagZone value={dag.timezone}>
    <View dag={dag} />
  </DagZone>
);

export function DagList({ dags }: { dags: DagOverview[] }): ReactNode {
  const { query } = useAddress();
  const { offset, limit } = usePaging();
  const [search, tag] = [(query.get("q") ?? "").trim().toLowerCase(), query.get("tag")];
  const filter = Object.entries(FILTERS).find(([name]) => name.toLowerCase() === query.get("show"))?.[1];
  const shown = dags.filter(
    (dag) =>
      [dag.dagId, dag.description, ...dag.tags].some((text) => text?.toLowerCase().includes(search)) &&
      (tag === null || dag.tags.includes(tag)) &&
      (filter?.(dag) ?? true),
  );
  const tags = [...new Set(dags.flatMap((dag) => dag.tags))].sort();
  return (
    <>
      <div className="page-head dag-list-head">
        <h1>DAGs</h1>
        <div className="tools">
          <QuerySearch label="Search DAGs" />
          <QuerySelect
            name="show"
            label="Status"
            all="Any status"
            options={Object.keys(FILTERS).map((name) => [name.toLowerCase(), name])}
          />
          {tags.length > 0 && <QuerySelect name="tag" label="Tag" all="Any tag" options={tags.map((tag) => [tag])} />}
        </div>
      </div>
      <div className="card dag-list">
        {dags.length === 0 ? (
          <Empty icon={Workflow} title="No DAGs yet">
            Save a file that exports one in the DAG folder, and it appears here. <code>millrace init</code> writes a
            first one.
          </Empty>
        ) : shown.length === 0 ? (
          <Empty icon={SearchX} title="No DAG matches">
            <Link to="./">Show all DAGs</Link>
          </Empty>
        ) : (
          <Table
            label="DAGs"
            rows={shown.slice(offset, offset + limit)}
            keyOf={({ dagId }) => dagId}
            columns={[
              { name: "Active", kind: "actions", cell: (dag) => <PauseSwitch dag={dag} /> },
              { name: "DAG", cell: (dag) => <DagName dag={dag} /> },
              { name: "Recent runs", kind: "minor", cell: inZone(RecentRuns) },
              { name: "Latest run", cell: inZone(LatestRun) },
              { name: "Schedule", kind: "minor", cell: ({ scheduleText }) => <code>{scheduleText}</code> },
              { name: "Next run", kind: "minor", cell: inZone(NextRun) },
            ]}
          />
        )}
        <Pager total={shown.length} />
      </div>
    </>
  );
}

function DagName({ dag }: { dag: DagOverview }): ReactNode {
  return (
    <>
      <div className="tools">
        <Link className="name" to={dagUrl({ dagId: dag.dagId })}>
          {dag.dagId}
        </Link>
        <DagFlags dag={dag} />
        {dag.tags.map((tag) => (
          <Link key={tag} className="tag minor" to={withQuery({ tag, page: null })}>
            {tag}
          </Link>
        ))}
      </div>
      {dag.description && <small className="muted description minor">{dag.description}</small>}
    </>
  );
}

function RecentRuns({ dag: { dagId, recentRuns } }: { dag: DagOverview }): ReactNode {
  const zone = useZone();
  const durations = recentRuns.map((run) => durationOf(run, Date.now()) ?? 0);
  const longest = Math.max(1, ...durations);
  return (
    <div className="recent-runs">
      {recentRuns.map(({ runId, state, logicalDate }, index) => {
        const ms = durations[index] ?? 0;
        const label = `${runDate(logicalDate, zone)}: ${state}, ${elapsed(ms)}`;
        return (
          <Link key={runId} to={dagUrl({ dagId, runId })} tabIndex={-1} aria-label={label} title={label}>
            <i className="bar" data-state={state} style={{ height: `${25 + (75 * ms) / longest}%` }} />
          </Link>
        );
      })}
    </div>
  );
}

function LatestRun({ dag: { dagId, recentRuns } }: { dag: DagOverview }): ReactNode {
  const run = recentRuns.at(-1);
  if (run === undefined) return <span className="muted">No runs yet</span>;
  return (
    <Link className="state latest-run" to={dagUrl({ dagId, runId: run.runId })}>
      <Tile state={run.state} named />
      <RunDate at={run.logicalDate} />
      <span className="muted minor">{run.endDate !== null && <Ago at={run.endDate} />}</span>
    </Link>
  );
}
