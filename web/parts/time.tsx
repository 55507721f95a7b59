import { createContext, type ReactNode, useContext, useEffect, useReducer } from "react";
import { durationOf, elapsed, fullTime, relativeTime, runDate, type Span } from "./format.ts";
import { preference, useSignal } from "./signal.ts";

/** Empty for each DAG's own zone, in which its dates agree with `ds` and the command line. */
export const chosenZone = preference("zone", "");

export const DagZone = createContext("UTC");

export function useZone(): string {
  const own = useContext(DagZone);
  return useSignal(chosenZone) || own;
}

/** The present time, which renders again every `everyMs` while `ticking`. */
export function useNow(ticking: boolean, everyMs = 1000): number {
  const [, tick] = useReducer((ticks: number) => ticks + 1, 0);
  useEffect(() => {
    if (!ticking) return;
    const timer = setInterval(tick, everyMs);
    return () => clearInterval(timer);
  }, [ticking, everyMs]);
  return Date.now();
}

export const Nothing = (): ReactNode => <span className="muted">–</span>;

export function Time({ at }: { at: number | null }): ReactNode {
  const zone = useZone();
  return at === null ? <Nothing /> : <time>{fullTime(at, zone)}</time>;
}

export function RunDate({ at }: { at: number }): ReactNode {
  const zone = useZone();
  return <time title={fullTime(at, zone)}>{runDate(at, zone)}</time>;
}

export function Ago({ at }: { at: number }): ReactNode {
  const zone = useZone();
  const now = useNow(true, 15_000);
  return <time title={fullTime(at, zone)}>{relativeTime(at, now)}</time>;
}

export function Duration({ of }: { of: Span }): ReactNode {
  const ms = durationOf(of, useNow(of.startDate !== null && of.endDate === null));
  return ms === null ? <Nothing /> : <time>{elapsed(ms)}</time>;
}
