import "./charts.css";
import { ChartGantt } from "lucide-react";
import { type ReactNode, useMemo, useRef } from "react";
import { instanceName } from "../../src/model/runs.ts";
import { isLive } from "../../src/model/states.ts";
import { useApi } from "../api/hooks.ts";
import type { DagSpec, DagStructure, RunInstances, RunRecord, TryRow } from "../api/types.ts";
import { selecting, usePlace } from "../dag/place.ts";
import { onRun, runPath } from "../dag/queries.ts";
import { useShownRun } from "../dag/run-picker.tsx";
import { Checkbox } from "../parts/controls.tsx";
import { Empty, Loaded, Loading } from "../parts/feedback.tsx";
import { elapsed, number, words } from "../parts/format.ts";
import { Link, setQuery, useAddress } from "../parts/router.tsx";
import { Tile } from "../parts/state.tsx";
import { Time, useNow } from "../parts/time.tsx";
import { itemsInView, useViewport } from "../parts/viewport.ts";
import { ticksOver, timeStep } from "./scale.ts";

const ROW = 28;
const MOST_INSTANCES = 5000;

export function GanttView({ spec }: DagStructure): ReactNode {
  const { run, picker } = useShownRun();
  const allTries = useAddress().query.get("tries") === "all";
  const query = useApi(
    "GET /ui/dags/{dag_id}/runs/{run_id}/instances",
    run ? { ...runPath(run), query: { limit: MOST_INSTANCES } } : null,
    { changed: run ? onRun(run.key) : undefined, restMs: 500 },
  );
  if (run === null) return <Empty icon={ChartGantt} title="There is no run to draw" />;
  const total = query.data?.total ?? 0;
  return (
    <>
      <div className="view-tools">
        {picker}
        {run && run.clearNumber > 0 && (
          <Checkbox
            label="Tries before the last clear"
            checked={allTries}
            onChange={({ target }) => setQuery({ tries: target.checked ? "all" : null })}
          />
        )}
        {total > MOST_INSTANCES && (
          <span className="muted">
            The first {number(MOST_INSTANCES)} of {number(total)} instances
          </span>
        )}
      </div>
      {run === undefined ? (
        <Loading />
      ) : (
        <Loaded query={query}>{(data) => <Gantt spec={spec} run={run} data={data} allTries={allTries} />}</Loaded>
      )}
    </>
  );
}

const beginning = ({ queuedAt, startDate }: TryRow): number => queuedAt ?? startDate ?? Number.POSITIVE_INFINITY;

interface Props {
  spec: DagSpec;
  run: RunRecord;
  data: RunInstances;
  allTries: boolean;
}

function Gantt({ spec, run, data, allTries }: Props): ReactNode {
  const place = usePlace();
  const scroller = useRef<HTMLDivElement>(null);
  const { top, height, width } = useViewport(scroller, ROW);
  const now = useNow(run.endDate === null);
  // A clear may come days later, and would squeeze every bar to a line.
  const since = allTries || run.clearNumber === 0 ? 0 : run.queuedAt;
  const rows = useMemo(() => {
    const earlier = new Map<string, TryRow[]>();
    for (const one of data.earlierTries)
      earlier.set(instanceName(one), [...(earlier.get(instanceName(one)) ?? []), one]);
    const order = new Map(spec.tasks.map(({ id }, at) => [id, at]));
    return data.instances
      .map((instance) => {
        const tries = [...(earlier.get(instanceName(instance)) ?? []), instance].filter(
          (one) => one.startDate !== null || isLive(one.state),
        );
        return {
          instance,
          tries: tries.filter((one) => beginning(one) >= since),
          order: order.get(instance.taskId) ?? order.size,
          start: Math.min(Number.MAX_VALUE, ...tries.map(beginning)),
        };
      })
      .sort((a, b) => a.start - b.start || a.order - b.order);
  }, [spec, data, since]);
  const drawn = rows.flatMap(({ tries }) => tries);
  const start = drawn.reduce((least, one) => Math.min(least, beginning(one)), now);
  const length = drawn.reduce((most, one) => Math.max(most, (one.endDate ?? now) - start), 1);
  const ticks = ticksOver(0, length, timeStep(length / Math.max(2, (width - 280) / 110)));
  const percent = (ms: number): string => `${(100 * ms) / (ticks.at(-1) ?? 1)}%`;
  const [first, end] = itemsInView(top, height, ROW, rows.length);
  return (
    <div ref={scroller} className="gantt">
      <div className="gantt-axis">
        <span className="clipped">{drawn.length > 0 && <Time at={start} />}</span>
        <div className="gantt-lane">
          {ticks.map((tick) => (
            <span key={tick} style={{ left: percent(tick) }}>
              {tick === 0 ? "0" : elapsed(tick)}
            </span>
          ))}
        </div>
      </div>
      <div className="gantt-rows" style={{ height: rows.length * ROW, paddingTop: first * ROW }}>
        {rows.slice(first, end).map(({ instance, tries }) => {
          const { taskId, mapIndex, state, label } = instance;
          const latest = tries.at(-1);
          return (
            <Link
              key={instanceName(instance)}
              to={selecting(
                { dagId: run.dagId, runId: run.runId, taskId, mapIndex },
                { tries: allTries ? "all" : null },
              )}
              aria-current={(taskId === place.taskId && mapIndex === place.mapIndex) || undefined}
              style={{ height: ROW }}
            >
              <span className="state">
                <Tile state={state} named />
                <span className="clipped">
                  {instanceName(instance)} {label}
                </span>
              </span>
              <span className="gantt-lane" style={{ backgroundSize: percent(ticks[1] ?? 1) }}>
                {tries.map((one) => {
                  const [began, ended] = [one.startDate ?? now, one.endDate ?? now];
                  const title = `Try ${one.tryNumber}: ${words(one.state)}, queued for ${elapsed(began - beginning(one))}, ran for ${elapsed(ended - began)}`;
                  return (
                    <span key={one.tryNumber} title={title}>
                      <i
                        className="gantt-wait"
                        style={{ left: percent(beginning(one) - start), width: percent(began - beginning(one)) }}
                      />
                      <i
                        className="bar"
                        data-state={one.state}
                        style={{ left: percent(began - start), width: percent(ended - began) }}
                      />
                    </span>
                  );
                })}
                {latest?.startDate != null && (
                  <small style={{ left: percent((latest.endDate ?? now) - start) }}>
                    {elapsed((latest.endDate ?? now) - latest.startDate)}
                  </small>
                )}
              </span>
            </Link>
          );
        })}
      </div>
    </div>
  );
}
