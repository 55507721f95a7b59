const MIB = 1024 * 1024;

export const DEFAULT_LIMITS = {
  maxTasksPerDag: 10_000,
  maxMapLength: 100_000,
  maxBackfillRuns: 100_000,
  maxConfBytes: MIB,
  maxOutputBytes: 16 * MIB,
  maxInputBytes: 128 * MIB,
  loadTimeoutMs: 30_000,
  /** A try's log keeps this much of its start, and as much of its end. */
  logKeepBytes: 32 * MIB,
};
export type Limits = typeof DEFAULT_LIMITS;

/** The setting that a refusal names. */
export const LIMIT_SETTINGS: Record<keyof Limits, string> = {
  maxTasksPerDag: "MILLRACE_MAX_TASKS_PER_DAG",
  maxMapLength: "MILLRACE_MAX_MAP_LENGTH",
  maxBackfillRuns: "MILLRACE_MAX_BACKFILL_RUNS",
  maxConfBytes: "MILLRACE_MAX_CONF_BYTES",
  maxOutputBytes: "MILLRACE_MAX_OUTPUT_BYTES",
  maxInputBytes: "MILLRACE_MAX_INPUT_BYTES",
  loadTimeoutMs: "MILLRACE_LOAD_TIMEOUT",
  logKeepBytes: "MILLRACE_LOG_KEEP_BYTES",
};
