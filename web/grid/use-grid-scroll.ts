import { type RefObject, useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import { useViewport, type Viewport } from "../parts/viewport.ts";
import { COLUMN, reveal, type Spot, sheetWidth } from "./geometry.ts";

interface Options {
  total: number;
  /** How wide the names would like to be. */
  namesWanted: number;
  /** Brought into view when `selectionKey` changes, or the grid's width does. */
  selected: Spot | undefined;
  selectionKey: string;
  /** Told how many runs are out of view on the right. */
  onScroll(newer: number): void;
}

/** Starts at the newest run and stays with it as runs are added, until the user scrolls away. */
export function useGridScroll(ref: RefObject<HTMLElement | null>, options: Options): Viewport & { names: number } {
  const { total, namesWanted, selected, selectionKey, onScroll } = options;
  const viewport = useViewport(ref, COLUMN);
  const { left, width } = viewport;
  const least = Math.round(Math.min(namesWanted, width * 0.36));
  // The names take what is left over by whole columns, so that none is cut at the end of the scroll.
  const names = least + ((width - least) % COLUMN);
  const lastEnd = useRef(0);

  useLayoutEffect(() => {
    const scroller = ref.current;
    if (scroller === null || width === 0) return;
    const end = Math.max(0, sheetWidth(names, total) - width);
    if (scroller.scrollLeft >= lastEnd.current - COLUMN) scroller.scrollLeft = end;
    lastEnd.current = end;
  }, [ref, total, width, names]);

  const revealSelected = useEffectEvent(() => selected && ref.current && reveal(ref.current, selected, names));
  const revealKey = selected && width > 0 && `${selectionKey} ${width}`;
  useLayoutEffect(() => {
    if (revealKey) revealSelected();
  }, [revealKey]);

  // The element is asked, since `left` lags behind a scroll that was made just above.
  useEffect(() => {
    if (width > 0)
      onScroll(Math.max(0, total - Math.ceil(((ref.current?.scrollLeft ?? left) + width - names) / COLUMN)));
  }, [ref, onScroll, total, left, width, names]);

  return { ...viewport, names };
}
