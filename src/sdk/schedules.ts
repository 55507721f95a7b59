import type { Duration } from "../model/time/duration.ts";

/** Data that one DAG updates and others wait for. Two assets of the same name are the same asset. */
export interface Asset {
  readonly asset: string;
}

/** Which asset updates start a run. */
export type AssetSchedule =
  Asset | { readonly allOf: readonly AssetSchedule[] } | { readonly anyOf: readonly AssetSchedule[] };

/** A cron string or preset, `"@once"`, `every(...)`, `cronTrigger(...)`, or assets; a list of assets means all of them. */
export type Schedule =
  string | { readonly every: Duration } | { readonly cronTrigger: string } | AssetSchedule | readonly AssetSchedule[];

/** Data intervals of one length, back to back. */
export function every(interval: Duration): Schedule {
  return { every: interval };
}

/** A run at each time that the expression matches. Its data interval is that instant. */
export function cronTrigger(expression: string): Schedule {
  return { cronTrigger: expression };
}

/** Names an asset, for a task's `outlets` or a DAG's `schedule`. */
export function asset(name: string): Asset {
  return { asset: name };
}

/** Met once each of these has been updated since the last run. */
export function allOf(...conditions: AssetSchedule[]): AssetSchedule {
  return { allOf: conditions };
}

/** Met once any of these has been updated since the last run. */
export function anyOf(...conditions: AssetSchedule[]): AssetSchedule {
  return { anyOf: conditions };
}
