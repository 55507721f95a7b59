import type { WorkerRecord } from "../../model/remote.ts";

/** Finds workers whose heartbeats have stopped. It goes by this process's clock alone, so no two need agree. */
export class SilentWorkers {
  #seen = new Map<string, { beats: number; since: number }>();

  /** `askedAt` and `answeredAt` are the monotonic times around the reading of `workers`. */
  among(workers: WorkerRecord[], askedAt: number, answeredAt: number): WorkerRecord[] {
    const before = this.#seen;
    this.#seen = new Map();
    return workers.filter(({ id, beats, timeoutMs }) => {
      const last = before.get(id);
      const since = last?.beats === beats ? last.since : answeredAt;
      this.#seen.set(id, { beats, since });
      return askedAt - since >= timeoutMs;
    });
  }
}
