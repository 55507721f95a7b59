import type { EngineScope } from "../model/engine.ts";
import type { RunRecord } from "../model/runs.ts";

/** Which runs an engine moves forward. The others lie dormant, and only commands change them. */
export class Scope {
  readonly kind: EngineScope;
  readonly runKeys = new Set<number>();
  readonly backfillIds = new Set<number>();
  /** Set once the engine is on its way out, from when it starts nothing new. */
  leaving: "asked" | "handed_over" | undefined;

  constructor(kind: EngineScope) {
    this.kind = kind;
  }

  covers({ key, backfillId }: RunRecord): boolean {
    if (this.kind !== "watched") return this.kind === "all";
    return this.runKeys.has(key) || (backfillId !== null && this.backfillIds.has(backfillId));
  }

  coversBackfill(id: number): boolean {
    return this.kind === "all" || (this.kind === "watched" && this.backfillIds.has(id));
  }
}
