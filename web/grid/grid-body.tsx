// biome-ignore-all lint/a11y/useSemanticElements: a table cannot leave out the columns that are not in view
import { type CSSProperties, type KeyboardEvent, type ReactNode, useRef, useState } from "react";
import type { Grid, GridRun } from "../api/types.ts";
import { selecting, usePlace } from "../dag/place.ts";
import { useRun } from "../dag/queries.ts";
import { runDate } from "../parts/format.ts";
import { navigate } from "../parts/router.tsx";
import { useSignal } from "../parts/signal.ts";
import { useZone } from "../parts/time.tsx";
import { clamp, itemsInView } from "../parts/viewport.ts";
import { COLUMN, HEAD, ROW, reveal, type Spot, sheetWidth, spotId, spotOf, stepFrom } from "./geometry.ts";
import { type Column, GridHead, GridRow } from "./grid-rows.tsx";
import { GridTip } from "./grid-tip.tsx";
import { highlights } from "./highlights.ts";
import { type Row, taskKey } from "./rows.ts";
import { useGridScroll } from "./use-grid-scroll.ts";

interface Props {
  grid: Grid;
  rows: Row[];
  filtered: boolean;
  onToggle(rowKey: string): void;
  onScroll(newer: number): void;
}

/** The selected cell, run or task, where the grid has it. */
function useSelectedSpot({ grid, rows, filtered }: Props): Spot | undefined {
  const { dagId, runId, taskId, mapIndex } = usePlace();
  const stored = useRun(dagId, runId).data?.offset;
  const loaded = grid.runs.findIndex((run) => run.runId === runId);
  const offset = loaded >= 0 ? grid.offset + loaded : filtered ? undefined : stored;
  const rowOf = (index: number): number =>
    rows.findIndex(({ key }) => taskId !== undefined && key === taskKey(taskId, index));
  const row = Math.max(rowOf(mapIndex), rowOf(-1));
  if (runId === undefined) return row < 0 ? undefined : { row, column: -1 };
  return offset === undefined ? undefined : { row, column: grid.total - 1 - offset };
}

/** Draws only what is in view. Cells have no handlers of their own: events are traced to them by id. */
export function GridBody(props: Props): ReactNode {
  const { grid, rows, onToggle, onScroll } = props;
  const { total } = grid;
  const place = usePlace();
  const zone = useZone();
  const planned = useSignal(highlights);
  const scroller = useRef<HTMLDivElement>(null);
  const selected = useSelectedSpot(props);
  const selectionKey = JSON.stringify(place);
  const [moved, setMoved] = useState<{ spot: Spot; selectionKey: string }>();
  const moveTo = (spot: Spot): void => setMoved({ spot, selectionKey });
  // A new selection takes the cursor along; closing the panel leaves it where it was.
  const cursor = (moved?.selectionKey === selectionKey ? moved.spot : (selected ?? moved?.spot)) ?? {
    row: 0,
    column: total - 1,
  };
  const longest = rows.reduce((most, { label, depth }) => Math.max(most, label.length * 7.2 + depth * 14), 0);
  const { left, top, width, height, names } = useGridScroll(scroller, {
    total,
    namesWanted: clamp(longest + 72, 150, 340),
    selected,
    selectionKey,
    onScroll,
  });

  const runAt = (column: number): GridRun | undefined => grid.runs[total - 1 - column - grid.offset];
  const [firstColumn, endColumn] = itemsInView(left, width - names, COLUMN, total);
  const [firstRow, endRow] = itemsInView(top, height - HEAD, ROW, rows.length);
  const columns: Column[] = [];
  for (let index = firstColumn; index < endColumn; index++) {
    const run = runAt(index);
    if (run) columns.push({ index, run, date: runDate(run.logicalDate, zone), planned: planned?.get(run.key) });
  }

  const open = (spot: Spot, fold: boolean): void => {
    const [row, run] = [rows[spot.row], runAt(spot.column)];
    moveTo(spot);
    if (row?.open !== undefined && (fold || row.kind === "group")) onToggle(row.key);
    else if (run || (row && spot.column < 0)) {
      navigate(
        selecting({
          dagId: place.dagId,
          runId: spot.column < 0 ? null : run?.runId,
          taskId: row?.id,
          mapIndex: row?.mapIndex,
        }),
      );
    }
  };
  const onKeyDown = (event: KeyboardEvent<HTMLElement>): void => {
    const step = event.altKey || event.metaKey ? undefined : stepFrom(cursor, event.key);
    if (step) {
      const spot = { row: clamp(step.row, -1, rows.length - 1), column: clamp(step.column, -1, total - 1) };
      moveTo(spot);
      reveal(event.currentTarget, spot, names);
    } else if (event.key === "Enter" || event.key === " ") open(cursor, event.key === " ");
    else return;
    event.preventDefault();
  };

  const drawn =
    (cursor.row < 0 || (cursor.row >= firstRow && cursor.row < endRow)) &&
    (cursor.column < 0 || columns.some(({ index }) => index === cursor.column));
  const sizes = { "--names": `${names}px`, "--column": `${COLUMN}px`, "--row": `${ROW}px`, "--head": `${HEAD}px` };
  const columnIn = (spot: Spot | undefined, row: number): number | undefined =>
    spot?.row === row ? spot.column : undefined;
  return (
    <div
      ref={scroller}
      className="grid"
      role="grid"
      tabIndex={0}
      aria-label="Tasks by runs"
      aria-rowcount={rows.length + 1}
      aria-colcount={total + 1}
      aria-activedescendant={drawn ? spotId(cursor) : undefined}
      data-planning={planned ? "" : undefined}
      style={sizes as CSSProperties}
      onKeyDown={onKeyDown}
      onClick={({ target }) => {
        const spot = spotOf(target);
        if (spot) open(spot, (target as Element).closest(".fold") !== null);
      }}
    >
      <div className="grid-sheet" style={{ width: sheetWidth(names, total), height: HEAD + (rows.length + 0.5) * ROW }}>
        {selected && selected.column >= 0 && (
          <div className="grid-band" style={{ left: names + selected.column * COLUMN }} />
        )}
        <GridHead
          columns={columns}
          datable={[left / COLUMN, Math.max(1, total - 2)]}
          selected={selected?.column}
          cursor={columnIn(cursor, -1)}
        />
        {rows.slice(firstRow, endRow).map((row, at) => (
          <GridRow
            key={row.key}
            row={row}
            index={firstRow + at}
            grid={grid}
            columns={columns}
            selected={columnIn(selected, firstRow + at)}
            cursor={columnIn(cursor, firstRow + at)}
          />
        ))}
      </div>
      <GridTip over={scroller} grid={grid} rows={rows} runAt={runAt} />
    </div>
  );
}
