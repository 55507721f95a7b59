import { availableParallelism } from "node:os";

/** How often a lane looks at its processes while jobs wait. */
export const REVIEW_MS = 10;
/** A job that has outlasted this many reviews is not about to free its process. */
const PATIENCE_REVIEWS = 3;
/** Importing a bundle is slow, but says nothing about the jobs that follow. */
const LOADING_PATIENCE_REVIEWS = 25;
/** With more processes than this, quick jobs only wait for the one thread that feeds them all. */
const MAX_FLOWING = 4;

export interface Pace {
  ready: boolean;
  retiring: boolean;
  loading: boolean;
  /** Whether its last job spent time waiting. */
  waited: boolean;
  /** How many reviews have seen it at its current job. */
  reviews: number;
}

function isHeldUp({ ready, loading, waited, reviews }: Pace): boolean {
  if (!ready) return false;
  return loading ? reviews > LOADING_PATIENCE_REVIEWS : waited || reviews > PATIENCE_REVIEWS;
}

/**
 * How many processes to start for `waiting` jobs. A process costs as much as a thousand quick jobs, so the aim is
 * only to keep the cores in use: processes that are starting or getting through their jobs count, and the rest do not.
 */
export function processesToStart(processes: readonly Pace[], waiting: number, cores = availableParallelism()): number {
  const usable = processes.filter((process) => !process.retiring);
  const heldUp = usable.filter(isHeldUp).length;
  const starting = usable.filter((process) => !process.ready).length;
  const wanted = Math.min(cores, MAX_FLOWING) + Math.min(heldUp, 2 * cores);
  return Math.max(0, Math.min(wanted - (usable.length - heldUp), waiting - starting));
}
