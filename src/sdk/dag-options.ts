import type { FindingCode } from "../model/findings.ts";
import type { Duration } from "../model/time/duration.ts";
import type { Callbacks } from "./callbacks.ts";
import type { Schedule } from "./schedules.ts";
import type { DefaultArgs } from "./task-options.ts";

/** What a Standard Schema makes of a value. */
export type Validation<T> =
  | { readonly value: T; readonly issues?: undefined }
  | {
      readonly issues: readonly {
        readonly message: string;
        readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
      }[];
    };

/** A schema from zod, Valibot, ArkType or any other library that follows standardschema.dev. */
export interface StandardSchema<T = unknown> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Validation<T> | Promise<Validation<T>>;
    readonly types?: { readonly output: T } | undefined;
  };
}

/** The options of a DAG. */
export interface DagOptions<Params = unknown> {
  /** When it runs. Without one it runs only when triggered. */
  schedule?: Schedule | null;
  /** The IANA zone of its schedule, its dates and `ds`. Default `"UTC"`. */
  timezone?: string;
  /** No interval starts before it. A date without an offset is in the DAG's zone. */
  startDate?: string | Date;
  /** No interval starts after it. A bare date includes that whole day. */
  endDate?: string | Date;
  /** Run every interval since `startDate`, and not just the latest. Default `false`. */
  catchup?: boolean;
  /** How many runs may be active at once. Default 16. */
  maxActiveRuns?: number;
  /** How many tasks may run at once. Default: no limit. */
  maxActiveTasks?: number | null;
  /** A run that takes longer is stopped and has failed. */
  dagrunTimeout?: Duration | null;
  /** An alert for a run that is late, even one that never started. It stops nothing. */
  deadline?: {
    /** How long after it was due a run must have succeeded. */
    after: Duration;
    /** Called if it has not. */
    callback: Callbacks;
  };
  /** `"all"`, the default, fails the run for any failure that nothing made up for. `"leaves"` is Airflow's rule. */
  runOutcome?: "all" | "leaves";
  /** Checks each run's conf, and gives `ctx.params` its value and type. */
  params?: StandardSchema<Params>;
  /** Defaults for its tasks. */
  defaultArgs?: DefaultArgs;
  /** Values and functions for its templates. */
  userDefinedMacros?: Readonly<Record<string, unknown>>;
  /** Whether it is paused when first seen. */
  isPausedUponCreation?: boolean;
  /** Called when a run succeeds. */
  onSuccessCallback?: Callbacks;
  /** Called when a run fails. */
  onFailureCallback?: Callbacks;
  /** For filtering lists of DAGs. */
  tags?: readonly string[];
  /** Shown in lists of DAGs. */
  description?: string;
  /** Codes of `millrace check` findings that do not apply to this DAG. */
  ignoreFindings?: readonly FindingCode[];
}
