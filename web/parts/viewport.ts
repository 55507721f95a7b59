import { type RefObject, useLayoutEffect, useState } from "react";

export interface Viewport {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** The part of a scrolling element that is in view. Its place is rounded down to `step`, to render less often. */
export function useViewport(ref: RefObject<HTMLElement | null>, step = 1): Viewport {
  const [viewport, setViewport] = useState<Viewport>({ left: 0, top: 0, width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current;
    if (element === null) return;
    const measure = (): void => {
      const { scrollLeft, scrollTop, clientWidth: width, clientHeight: height } = element;
      const [left, top] = [scrollLeft - (scrollLeft % step), scrollTop - (scrollTop % step)];
      setViewport((old) =>
        old.left === left && old.top === top && old.width === width && old.height === height
          ? old
          : { left, top, width, height },
      );
    };
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure, { passive: true });
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", measure);
    };
  }, [ref, step]);
  return viewport;
}

export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(value, most));

/** The first item to draw and the one past the last, of `total` items of one `size`, with some to spare. */
export function itemsInView(start: number, length: number, size: number, total: number): [number, number] {
  const spare = 5;
  return [
    clamp(Math.floor(start / size) - spare, 0, total),
    clamp(Math.ceil((start + length) / size) + spare, 0, total),
  ];
}
