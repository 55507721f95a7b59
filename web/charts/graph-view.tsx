import "./graph.css";
import { ChevronDown, ChevronRight, Scan, ZoomIn, ZoomOut } from "lucide-react";
import { type PointerEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import type { DagStructure, TaskState } from "../api/types.ts";
import { selecting, usePlace } from "../dag/place.ts";
import { useRunCells, useStructure } from "../dag/queries.ts";
import { useShownRun } from "../dag/run-picker.tsx";
import { stateAt, taskKey } from "../grid/rows.ts";
import { IconButton } from "../parts/controls.tsx";
import { number, words } from "../parts/format.ts";
import { Link } from "../parts/router.tsx";
import { Tile } from "../parts/state.tsx";
import { clamp, useViewport } from "../parts/viewport.ts";
import { captionOf, type GraphNode, layOut, nearest, nodesOf } from "./graph-layout.ts";

/** A DAG with more tasks starts with its groups folded. */
const MOST_UNFOLDED = 60;

function drag({ currentTarget, buttons, pointerType, movementX, movementY }: PointerEvent): void {
  if (buttons === 1 && pointerType === "mouse") currentTarget.scrollBy(-movementX, -movementY);
}

export function GraphView(newest: DagStructure): ReactNode {
  const { dagId, taskId } = usePlace();
  const { run, picker } = useShownRun();
  const older = run && run.version !== newest.version ? run.version : undefined;
  const { spec } = useStructure(dagId, older).data ?? newest;
  const grid = useRunCells(run ?? undefined).data;
  const [toggled, setToggled] = useState<string[]>([]);
  const all = useMemo(
    () => nodesOf(spec, (id) => toggled.includes(id) !== spec.tasks.length > MOST_UNFOLDED),
    [spec, toggled],
  );
  const shown = useMemo(() => nearest(all, taskId), [all, taskId]);
  const { width, height, nodes, groups, edges } = useMemo(() => layOut(shown), [shown]);

  const scroller = useRef<HTMLDivElement>(null);
  const room = useViewport(scroller, Number.MAX_SAFE_INTEGER);
  const [chosenZoom, setZoom] = useState<number>();
  const fit = Math.min(1, room.width / width, room.height / height);
  const zoom = chosenZoom ?? Math.max(0.7, fit);
  const selectedKey = taskId === undefined ? undefined : taskKey(taskId);
  useEffect(() => {
    if (selectedKey && zoom)
      scroller.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [selectedKey, zoom]);

  const places = useMemo(() => new Map(grid?.taskIds.map((id, place) => [id, place])), [grid]);
  const stateOf = ({ id, tasks }: GraphNode): TaskState | undefined =>
    grid?.runs[0] &&
    stateAt(grid.states, grid.runs[0], {
      kind: "group",
      id,
      mapIndex: -1,
      places: tasks.map((task) => places.get(task.id) ?? -1),
    });
  const toggle = (id: string): void =>
    setToggled(toggled.includes(id) ? toggled.filter((other) => other !== id) : [...toggled, id]);
  return (
    <>
      <div className="view-tools">
        {picker}
        {shown !== all && (
          <span className="muted">
            {shown.length} of {number(all.length)} tasks{taskId !== undefined && `, nearest to ${taskId}`}
          </span>
        )}
        <div className="end">
          <IconButton icon={ZoomOut} label="Zoom out" onClick={() => setZoom(clamp(zoom / 1.25, 0.05, 2))} />
          <IconButton icon={ZoomIn} label="Zoom in" onClick={() => setZoom(clamp(zoom * 1.25, 0.05, 2))} />
          <IconButton icon={Scan} label="Fit all" onClick={() => setZoom(fit)} />
        </div>
      </div>
      <div ref={scroller} className="graph" onPointerMove={drag}>
        <div className="graph-sheet" style={{ width, height, zoom }}>
          {groups.map(({ id, label, box }) => (
            <div key={id} className="graph-group" style={box}>
              <button type="button" aria-expanded onClick={() => toggle(id)}>
                <ChevronDown />
                <span className="clipped">{label}</span>
              </button>
            </div>
          ))}
          <svg width={width} height={height} aria-hidden="true">
            <marker id="arrow" viewBox="0 0 6 6" refX="5" refY="3" markerWidth="5" markerHeight="5">
              <path d="M0 0 6 3 0 6z" />
            </marker>
            {edges.map(({ from, to, path }) => (
              <path
                key={from + to}
                d={path}
                className={from === selectedKey || to === selectedKey ? "edge near" : "edge"}
              />
            ))}
          </svg>
          {nodes.map((node) => {
            const { key, id, label, folded, box } = node;
            const state = stateOf(node);
            const props = {
              className: "graph-node",
              style: box,
              "data-state": state,
              title: state ? `${id}: ${words(state)}` : id,
            };
            const content = (
              <>
                {state && <Tile state={state} named />}
                <span>
                  <strong className="clipped">{label}</strong>
                  <small className="clipped">{captionOf(node)}</small>
                </span>
              </>
            );
            return folded ? (
              <button key={key} type="button" aria-expanded={false} onClick={() => toggle(id)} {...props}>
                {content}
                <ChevronRight />
              </button>
            ) : (
              <Link
                key={key}
                to={selecting({ dagId, runId: run?.runId, taskId: id })}
                draggable={false}
                aria-current={key === selectedKey || undefined}
                {...props}
              >
                {content}
              </Link>
            );
          })}
        </div>
      </div>
    </>
  );
}
