import "./grid.css";
import { CalendarOff, ChevronsDownUp, ChevronsUpDown, SearchX } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { RUN_STATES } from "../../src/model/states.ts";
import { parseDate } from "../../src/model/time/dates.ts";
import type { DagStructure, RunType, TaskState } from "../api/types.ts";
import { usePlace } from "../dag/place.ts";
import { WhyNoRun } from "../panel/why.tsx";
import { IconButton, QuerySearch, QuerySelect } from "../parts/controls.tsx";
import { Empty, Loaded } from "../parts/feedback.tsx";
import { count, words } from "../parts/format.ts";
import { Link, setQuery, useAddress, withQuery } from "../parts/router.tsx";
import { State } from "../parts/state.tsx";
import { useZone } from "../parts/time.tsx";
import { COLUMN } from "./geometry.ts";
import { GridBody } from "./grid-body.tsx";
import { groupKey, rowsOf, taskKey } from "./rows.ts";
import { useGrid, windowAround } from "./use-grid.ts";

const RUN_TYPES: RunType[] = ["scheduled", "manual", "backfill", "asset_triggered"];
const LEGEND: TaskState[] = [
  "success",
  "failed",
  "upstream_failed",
  "skipped",
  "running",
  "queued",
  "up_for_retry",
  "none",
];

const options = (values: readonly string[]): string[][] => values.map((value) => [value, words(value)]);

function endOfDay(day: string | null, zone: string): number | undefined {
  try {
    return day === null ? undefined : parseDate(day, zone).to;
  } catch {
    return undefined;
  }
}

export function GridView({ dag: { dagId }, spec }: DagStructure): ReactNode {
  const { query } = useAddress();
  const { taskId, mapIndex } = usePlace();
  const [toggled, setToggled] = useState<ReadonlySet<string>>(
    new Set(taskId && mapIndex >= 0 ? [taskKey(taskId)] : []),
  );
  const [newer, setNewer] = useState(0);
  const filters = {
    state: RUN_STATES.filter((state) => state === query.get("state")),
    run_type: RUN_TYPES.filter((type) => type === query.get("type")),
    to: endOfDay(query.get("until"), useZone()),
  };
  const filtered = filters.state.length + filters.run_type.length > 0 || filters.to !== undefined;
  const unfold = spec.tasks
    .filter(({ id, mapping }) => mapping !== null && toggled.has(taskKey(id)))
    .map(({ id }) => id);
  const grid = useGrid(dagId, { ...filters, ...windowAround(newer, innerWidth / COLUMN), unfold });
  const search = query.get("q") ?? "";
  const rows = useMemo(
    () => (grid.data ? rowsOf(spec, grid.data, { toggled, search }) : []),
    [spec, grid.data, toggled, search],
  );
  const anyOpen = rows.some(({ open }) => open);
  const toggle = (key: string): void =>
    setToggled(new Set(toggled.has(key) ? [...toggled].filter((other) => other !== key) : [...toggled, key]));
  return (
    <>
      <div className="view-tools grid-tools">
        <QuerySearch label="Filter tasks" />
        <QuerySelect name="state" label="Run state" all="Any state" options={options(RUN_STATES)} />
        <QuerySelect name="type" label="Run type" all="Any type" options={options(RUN_TYPES)} />
        <label className="until muted">
          Up to
          <input
            type="date"
            value={query.get("until") ?? ""}
            onChange={({ target }) => setQuery({ until: target.value })}
          />
        </label>
        {spec.groups.length > 0 && (
          <IconButton
            icon={anyOpen ? ChevronsDownUp : ChevronsUpDown}
            label={anyOpen ? "Fold all groups" : "Unfold all groups"}
            onClick={() => setToggled(new Set(anyOpen ? spec.groups.map(({ id }) => groupKey(id)) : []))}
          />
        )}
      </div>
      <Loaded query={grid}>
        {(data) => {
          if (data.total === 0 && !filtered) {
            return (
              <Empty icon={CalendarOff} title="No runs yet">
                <WhyNoRun dagId={dagId} />
                <Link to={withQuery({ view: "graph" })}>See the tasks in the graph</Link>
              </Empty>
            );
          }
          if (data.total === 0 || rows.length === 0) {
            return (
              <Empty icon={SearchX} title={data.total === 0 ? "No run matches" : "No task matches"}>
                <Link to={withQuery({ q: null, state: null, type: null, until: null })}>Remove the filters</Link>
              </Empty>
            );
          }
          return (
            <>
              <GridBody
                key={JSON.stringify(filters)}
                grid={data}
                rows={rows}
                filtered={filtered}
                onToggle={toggle}
                onScroll={setNewer}
              />
              <div className="legend">
                {LEGEND.map((state) => (
                  <State key={state} state={state} />
                ))}
                <span className="end">{count(data.total, "run")}</span>
              </div>
            </>
          );
        }}
      </Loaded>
    </>
  );
}
