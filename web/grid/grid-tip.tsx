import { type ReactNode, type RefObject, useEffect, useState } from "react";
import { createPortal } from "react-dom";
import { instanceName } from "../../src/model/runs.ts";
import type { Grid, GridRun } from "../api/types.ts";
import { words } from "../parts/format.ts";
import { State, StateCounts } from "../parts/state.tsx";
import { Duration, RunDate } from "../parts/time.tsx";
import { type Spot, spotOf } from "./geometry.ts";
import { countsAt, own, type Row, stateAt } from "./rows.ts";

interface Props {
  over: RefObject<HTMLElement | null>;
  grid: Grid;
  rows: Row[];
  runAt(column: number): GridRun | undefined;
}

/** Says what is under the mouse. It has its own state, so that moving does not draw the grid again. */
export function GridTip({ over, grid, rows, runAt }: Props): ReactNode {
  const [hovered, setHovered] = useState<Spot & { box: DOMRect }>();
  useEffect(() => {
    const stop = new AbortController();
    const enter = ({ target, pointerType }: PointerEvent): void => {
      const spot = pointerType === "mouse" && target ? spotOf(target) : undefined;
      setHovered(spot && { ...spot, box: (target as Element).getBoundingClientRect() });
    };
    over.current?.addEventListener("pointerover", enter, stop);
    for (const type of ["pointerleave", "pointerdown", "scroll"]) {
      over.current?.addEventListener(type, () => setHovered(undefined), stop);
    }
    return () => stop.abort();
  }, [over]);
  const run = hovered && hovered.column >= 0 ? runAt(hovered.column) : undefined;
  if (hovered === undefined || run === undefined) return null;
  const row = rows[hovered.row];
  const state = row ? stateAt(grid.states, run, row) : run.state;
  const counts =
    row?.kind === "group" ? countsAt(grid.states, run, row.places) : row?.kind === "task" && own(run.mapped, row.id);
  const { left, right, top, bottom } = hovered.box;
  const side = bottom > innerHeight - 140 ? { bottom: innerHeight - top + 8 } : { top: bottom + 8 };
  const edge = left > innerWidth / 2 ? { right: Math.max(8, innerWidth - right - 12) } : { left: left - 12 };
  return createPortal(
    <div className="grid-tip" role="tooltip" style={{ ...side, ...edge }}>
      <strong>{row ? instanceName({ taskId: row.id, mapIndex: row.mapIndex }) : `${words(run.type)} run`}</strong>
      <span className="muted">
        <RunDate at={run.logicalDate} />
        {run.side && " · side run"}
        {!row && run.startDate !== null && (
          <>
            {" · "}
            <Duration of={run} />
          </>
        )}
      </span>
      {counts ? <StateCounts counts={counts} /> : state ? <State state={state} /> : "Not in this run"}
      {row && run.warned.includes(row.id) && <span>A check did not pass.</span>}
      {!row && run.reason && <span>{run.reason}</span>}
    </div>,
    document.body,
  );
}
