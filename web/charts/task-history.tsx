import "./charts.css";
import { ChartColumn } from "lucide-react";
import type { ReactNode } from "react";
import { useApi } from "../api/hooks.ts";
import type { TaskPoint, TaskState } from "../api/types.ts";
import { selecting, usePlace } from "../dag/place.ts";
import { Empty, Loaded } from "../parts/feedback.tsx";
import { count, durationOf, elapsed, runDate, shortDate, words } from "../parts/format.ts";
import { Link } from "../parts/router.tsx";
import { useZone } from "../parts/time.tsx";
import { roundStep, ticksOver, timeStep } from "./scale.ts";

interface Series {
  title: string;
  /** One for each point; null where it has none. */
  values: ({ amount: number; state: TaskState; text: string } | null)[];
  format(amount: number): string;
  step(least: number): number;
}

const compact = (amount: number): string =>
  amount.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });

function durations(points: TaskPoint[]): Series {
  const values = points.map((point) => {
    const amount = durationOf(point, Date.now());
    return amount === null ? null : { amount, state: point.state, text: `${elapsed(amount)}, ${words(point.state)}` };
  });
  return { title: "Duration", values, format: (ms) => (ms === 0 ? "0" : elapsed(ms)), step: timeStep };
}

/** A check without a number has bars of one height, which say only whether it passed. */
function checkValues(points: TaskPoint[], name: string): Series {
  const results = points.map(({ checks }) => checks.find((check) => check.name === name));
  const numeric = results.some((result) => typeof result?.value === "number");
  const values = results.map((result): Series["values"][number] => {
    if (result === undefined) return null;
    const { ok, value } = result;
    const text = `${value === null ? "" : `${value}, `}${ok ? "passed" : "did not pass"}`;
    return { amount: typeof value === "number" ? value : Number(!numeric), state: ok ? "success" : "failed", text };
  });
  return {
    title: `Check: ${name}`,
    values,
    format: numeric ? compact : () => "",
    step: numeric ? roundStep : () => 1,
  };
}

export function TaskHistory({ dagId, taskId }: { dagId: string; taskId: string }): ReactNode {
  const history = useApi(
    "GET /ui/dags/{dag_id}/tasks/{task_id}/history",
    { dag_id: dagId, task_id: taskId },
    { changed: ({ dagIds }) => dagIds.includes(dagId), restMs: 1000 },
  );
  return (
    <Loaded query={history}>
      {(points) => {
        if (points.every(({ startDate }) => startDate === null))
          return <Empty icon={ChartColumn} title="This task has not run yet" />;
        const names = new Set(points.flatMap(({ checks }) => checks.map(({ name }) => name)));
        return (
          <div className="panel-body">
            {[durations(points), ...[...names].map((name) => checkValues(points, name))].map((series) => (
              <Chart key={series.title} taskId={taskId} points={points} {...series} />
            ))}
          </div>
        );
      }}
    </Loaded>
  );
}

function Chart({
  taskId,
  points,
  title,
  values,
  format,
  step,
}: Series & { taskId: string; points: TaskPoint[] }): ReactNode {
  const { dagId, runId: selected } = usePlace();
  const zone = useZone();
  const amounts = values.flatMap((value) => value?.amount ?? []).sort((a, b) => a - b);
  const [least, most] = [Math.min(0, ...amounts), Math.max(0, ...amounts)];
  const ticks = ticksOver(least, most, step((most - least || 1) / 4));
  const [low = 0, high = 1] = [ticks[0], ticks.at(-1)];
  const percent = (amount: number): number => (100 * (amount - low)) / (high - low);
  const median = format(amounts[Math.floor(amounts.length / 2)] ?? 0);
  return (
    <figure className="chart" data-flat={median === "" ? "" : undefined}>
      <figcaption>
        <h3>{title}</h3>
        <span className="muted">
          {median && `median ${median} in `}
          {count(amounts.length, "run")}
        </span>
      </figcaption>
      <div className="plot">
        {ticks.map((tick) => (
          <span key={tick} className="tick" style={{ bottom: `${percent(tick)}%` }}>
            <span>{format(tick)}</span>
          </span>
        ))}
        {points.map(({ runId, logicalDate }, at) => {
          const value = values[at];
          const label = `${runDate(logicalDate, zone)}: ${value?.text ?? "did not run"}`;
          const [from, to] = [percent(Math.min(0, value?.amount ?? 0)), percent(Math.max(0, value?.amount ?? 0))];
          return (
            <Link
              key={runId}
              to={selecting({ dagId, runId, taskId })}
              tabIndex={-1}
              aria-label={label}
              title={label}
              aria-current={runId === selected || undefined}
            >
              {value && (
                <i className="bar" data-state={value.state} style={{ bottom: `${from}%`, height: `${to - from}%` }} />
              )}
            </Link>
          );
        })}
      </div>
      <div className="plot-dates">
        {[...new Set([points[0], points.at(-1)])].map(
          (point) => point && <span key={point.runId}>{shortDate(point.logicalDate, zone)}</span>,
        )}
      </div>
    </figure>
  );
}
