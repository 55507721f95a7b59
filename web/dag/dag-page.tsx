import "./dag.css";
import { CalendarRange, Play } from "lucide-react";
import { lazy, type ReactNode } from "react";
import { BackfillDialog } from "../actions/backfill-dialog.tsx";
import { TriggerDialog } from "../actions/trigger-dialog.tsx";
import { BackfillList } from "../admin/backfills.tsx";
import { useMay } from "../api/hooks.ts";
import type { DagStructure } from "../api/types.ts";
import { GanttView } from "../charts/gantt-view.tsx";
import { GridView } from "../grid/grid-view.tsx";
import { Panel } from "../panel/panel.tsx";
import { Boundary } from "../parts/boundary.tsx";
import { Tabs } from "../parts/controls.tsx";
import { Loaded, Notice } from "../parts/feedback.tsx";
import { Link, useAddress, useTitle, withQuery } from "../parts/router.tsx";
import { DagZone } from "../parts/time.tsx";
import { DagFlags, NextRun, PauseSwitch } from "./dag-status.tsx";
import { DetailsView } from "./details-view.tsx";
import { Findings } from "./findings.tsx";
import { usePlace } from "./place.ts";
import { SourceLine } from "./problems.tsx";
import { useStructure } from "./queries.ts";

const BackfillsView = ({ dag }: DagStructure): ReactNode => (
  <div className="view-scroll">
    <BackfillList dagId={dag.dagId} />
  </div>
);

const VIEWS = {
  Grid: GridView,
  Graph: lazy(async () => ({ default: (await import("../charts/graph-view.tsx")).GraphView })),
  Gantt: GanttView,
  Code: lazy(async () => ({ default: (await import("./code-view.tsx")).CodeView })),
  Backfills: BackfillsView,
  Details: DetailsView,
};

export function DagPage({ dagId }: { dagId: string }): ReactNode {
  const { taskId } = usePlace();
  useTitle(taskId === undefined ? dagId : `${taskId} · ${dagId}`);
  return <Loaded query={useStructure(dagId)}>{(structure) => <Dag {...structure} />}</Loaded>;
}

function Dag(structure: DagStructure): ReactNode {
  const { dag, spec, importErrors } = structure;
  const { query } = useAddress();
  const mayRun = useMay("Op") && !dag.stale;
  const views = Object.entries(VIEWS);
  const [shown, View] = views.find(([name]) => name.toLowerCase() === query.get("view")) ?? ["Grid", GridView];
  const hasIntervals = !["manual", "assets", "once"].includes(dag.schedule.kind);
  return (
    <DagZone value={dag.timezone}>
      <div className="dag-page">
        <div className="dag-main">
          <div className="dag-head">
            <div className="dag-title">
              <div className="tools">
                <PauseSwitch dag={dag} />
                <h1>{dag.dagId}</h1>
                <DagFlags dag={dag} />
              </div>
              <p className="muted">
                <code>{dag.scheduleText}</code>
                <span>{dag.timezone}</span>
                {dag.nextTick !== null && !dag.paused && !dag.stale && (
                  <span>
                    next run <NextRun dag={dag} />
                  </span>
                )}
              </p>
            </div>
            {mayRun && (
              <div className="tools">
                {hasIntervals && (
                  <Link className="button" to={withQuery({ do: "backfill" })}>
                    <CalendarRange />
                    Backfill
                  </Link>
                )}
                <Link className="button" to={withQuery({ do: "trigger" })}>
                  <Play />
                  Trigger
                </Link>
              </div>
            )}
          </div>
          <div className="dag-notices">
            {importErrors.map((problem) => (
              <Notice key={JSON.stringify(problem)} tone="danger">
                <SourceLine problem={problem} />
              </Notice>
            ))}
            <Findings findings={structure.findings} />
          </div>
          <Tabs
            label="Views"
            tabs={views
              .filter(([name]) => hasIntervals || name !== "Backfills")
              .map(([name]) => ({
                name,
                to: withQuery({ view: name === "Grid" ? null : name.toLowerCase(), file: null, line: null }),
                current: name === shown,
              }))}
          />
          <Boundary key={shown}>
            <View {...structure} />
          </Boundary>
        </div>
        <Panel spec={spec} />
      </div>
      {mayRun && query.get("do") === "trigger" && <TriggerDialog {...structure} />}
      {mayRun && query.get("do") === "backfill" && <BackfillDialog {...structure} />}
    </DagZone>
  );
}
