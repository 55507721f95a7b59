import { type RefObject, useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import { useViewport, type Viewport } from "../parts/viewport.ts";
import { COLUMN, reveal, type Spot } from "./geometry.ts";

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
  const viewport = useViewport(ref, 2 * COLUMN);
  const { left, width } = viewport;
  const names = Math.round(Math.min(namesWanted, width * 0.38));
  const before = useRef({ end: 0 });

  useLayoutEffect(() => {
    const scroller = ref.current;
    if (scroller === null || width === 0 || total + names === 0) return;
    const end = scroller.scrollWidth - width;
    if (scroller.scrollLeft >= before.current.end - COLUMN) scroller.scrollLeft = end;
    before.current.end = end;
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
