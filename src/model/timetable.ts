export interface Interval {
  start: number;
  end: number;
}

/** One run that a schedule calls for. Its logical date is `start`, and it may begin at `runAfter`. */
export interface Tick extends Interval {
  runAfter: number;
}

/** A DAG's schedule, with its zone, `startDate`, `endDate` and `catchup` applied. */
export interface Timetable {
  /**
   * The next run after the last scheduled one; it may not be due yet. Null when the schedule has ended or has no times.
   * It never repeats or overlaps `last`, even when `last` came from another schedule.
   */
  next(last: Interval | null, now: number): Tick | null;
  /** Lazily, the runs whose logical dates lie from `from` to `to`, both included. Ignores `catchup`. */
  between(from: number, to: number, order?: "forwards" | "backwards"): Iterable<Tick>;
  /** The interval that holds `date`. Where the schedule has no intervals, the instant itself. */
  at(date: number): Tick;
  /** The latest interval that is complete at `now`. Where the schedule has no intervals, the instant itself. */
  latest(now: number): Tick;
}
