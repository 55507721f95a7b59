/** In pixels. grid.css gets them as variables. */
export const COLUMN = 22;
export const ROW = 24;
export const HEAD = 84;

export const sheetWidth = (names: number, runs: number): number => names + (runs + 1) * COLUMN;

/** A row and a column. Row -1 holds the runs' bars, and column -1 the tasks' names. */
export interface Spot {
  row: number;
  column: number;
}

export const spotId = ({ row, column }: Spot): string => `spot_${row}_${column}`;

export function spotOf(target: EventTarget): Spot | undefined {
  const id = (target as Element).closest("[id^=spot_]")?.id;
  const [row, column] = id?.split("_").slice(1).map(Number) ?? [];
  return row === undefined || column === undefined ? undefined : { row, column };
}

/** Scrolls as little as shows a spot clear of the names and the bars. */
export function reveal(scroller: HTMLElement, { row, column }: Spot, namesWidth: number): void {
  const { scrollLeft, scrollTop, clientWidth, clientHeight } = scroller;
  const within = (now: number, start: number, size: number, room: number): number =>
    Math.min(start, Math.max(now, start + 2 * size - room));
  if (column >= 0) scroller.scrollLeft = within(scrollLeft, column * COLUMN, COLUMN, clientWidth - namesWidth);
  if (row >= 0) scroller.scrollTop = within(scrollTop, row * ROW, ROW, clientHeight - HEAD);
}

/** Where a key moves the cursor, before it is kept within the grid. */
export function stepFrom({ row, column }: Spot, key: string): Spot | undefined {
  const page = 20;
  const steps: Record<string, Spot> = {
    ArrowLeft: { row, column: column - 1 },
    ArrowRight: { row, column: column + 1 },
    ArrowUp: { row: row - 1, column },
    ArrowDown: { row: row + 1, column },
    PageUp: { row: row - page, column },
    PageDown: { row: row + page, column },
    Home: { row, column: -1 },
    End: { row, column: Number.POSITIVE_INFINITY },
  };
  return steps[key];
}
