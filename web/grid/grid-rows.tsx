// biome-ignore-all lint/a11y/useSemanticElements: a table cannot leave out the columns that are not in view
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid keeps the focus, and names its active cell
import { ChevronRight } from "lucide-react";
import { memo, type ReactNode } from "react";
import { instanceName } from "../../src/model/runs.ts";
import type { Grid, GridRun, TaskState } from "../api/types.ts";
import { durationOf, elapsed, shortDate, words } from "../parts/format.ts";
import { Tile } from "../parts/state.tsx";
import { useNow, useZone } from "../parts/time.tsx";
import { COLUMN, HEAD, ROW, spotId } from "./geometry.ts";
import { own, type Row, stateAt, taskKey } from "./rows.ts";

const COLUMNS_PER_DATE = 5;

export interface Column {
  /** Counted from the oldest run. */
  index: number;
  run: GridRun;
  date: string;
  /** The keys of its highlighted rows. */
  planned: Set<string> | undefined;
}

interface Marks {
  columns: Column[];
  /** The selected column and the keyboard's, where they are in this row. */
  selected: number | undefined;
  cursor: number | undefined;
}

const flag = (on: boolean | undefined): "" | undefined => (on ? "" : undefined);

/** `datable` is the range of columns where a date would not be cut off. */
export function GridHead({
  columns,
  datable: [from, to],
  selected,
  cursor,
}: Marks & { datable: [number, number] }): ReactNode {
  const zone = useZone();
  const now = useNow(columns.some(({ run }) => run.state === "running"));
  const longest = Math.max(1, ...columns.map(({ run }) => durationOf(run, now) ?? 0));
  return (
    <div className="grid-head" role="row" aria-rowindex={1}>
      <div className="grid-corner" role="columnheader" aria-colindex={1} id={spotId({ row: -1, column: -1 })}>
        <span className="grid-scale">{elapsed(longest)}</span>
        <span>Run</span>
      </div>
      {columns.map(({ index, run, date }) => (
        <div
          key={run.key}
          id={spotId({ row: -1, column: index })}
          className="grid-run"
          role="columnheader"
          aria-colindex={index + 2}
          aria-label={`Run ${date}: ${run.state}`}
          aria-selected={index === selected}
          data-cursor={flag(index === cursor)}
          data-side={flag(run.side)}
          data-date={
            index % COLUMNS_PER_DATE === 0 && index >= from && index < to ? shortDate(run.logicalDate, zone) : undefined
          }
          style={{ marginLeft: index * COLUMN }}
        >
          <i
            className="bar"
            data-state={run.state}
            style={{ height: 2 + (32 * (durationOf(run, now) ?? 0)) / longest }}
          />
          <Tile state={run.state} />
        </div>
      ))}
    </div>
  );
}

export function GridRow({
  row,
  index,
  grid,
  columns,
  selected,
  cursor,
}: Marks & { row: Row; index: number; grid: Grid }): ReactNode {
  const name = instanceName({ taskId: row.id, mapIndex: row.mapIndex });
  const keys = row.kind === "group" ? row.places.map((place) => taskKey(grid.taskIds[place] ?? "")) : [row.key];
  return (
    <div
      className="grid-row"
      role="row"
      aria-rowindex={index + 2}
      data-kind={row.kind}
      data-selected={flag(selected !== undefined)}
      style={{ top: HEAD + index * ROW }}
    >
      <div
        id={spotId({ row: index, column: -1 })}
        className="grid-name"
        role="rowheader"
        aria-colindex={1}
        aria-expanded={row.open}
        data-cursor={flag(cursor === -1)}
        title={name}
      >
        <span className="fold" style={{ marginLeft: row.depth * 14 }}>
          {row.open !== undefined && <ChevronRight />}
        </span>
        <span className="clipped">{row.label}</span>
        {row.kind === "task" && row.open !== undefined && <span className="muted">[ ]</span>}
      </div>
      {columns.map(({ index: column, run, date, planned }) => (
        <Cell
          key={run.key}
          row={index}
          column={column}
          name={`${name}, ${date}`}
          state={stateAt(grid.states, run, row)}
          selected={column === selected}
          cursor={column === cursor}
          planned={planned !== undefined && keys.some((key) => planned.has(key))}
          warned={run.warned.length > 0 && run.warned.some((taskId) => keys.includes(taskKey(taskId)))}
          many={row.kind === "group" || (row.kind === "task" && own(run.mapped, row.id) !== undefined)}
        />
      ))}
    </div>
  );
}

type CellProps = { row: number; column: number; name: string; state: TaskState | undefined } & Record<
  "selected" | "cursor" | "planned" | "warned" | "many",
  boolean
>;

const Cell = memo(function Cell({ row, column, name, state, selected, cursor, planned, warned, many }: CellProps) {
  return (
    <div
      id={spotId({ row, column })}
      className="tile"
      role="gridcell"
      aria-colindex={column + 2}
      aria-label={`${name}: ${state ? words(state) : "not in this run"}${warned ? ", with a warning" : ""}`}
      aria-selected={selected || undefined}
      data-state={state}
      data-cursor={flag(cursor)}
      data-planned={flag(planned)}
      data-warned={flag(warned)}
      data-many={flag(many)}
      style={{ marginLeft: column * COLUMN }}
    />
  );
});
