import type { Executor, ExecutorEvents } from "../../src/model/executor.ts";
import type { TryOutcome, TryRequest } from "../../src/model/tries.ts";
import { checkStart } from "./check-start.ts";
import type { Dice } from "./dice.ts";
import { drawOutcome } from "./draw-dag.ts";
import { demand, type Ledger, nameOf } from "./ledger.ts";

interface Job {
  request: TryRequest;
  remote: boolean;
  /** The engine that hears of it, if one does. */
  events: ExecutorEvents | undefined;
  taken: boolean;
  stopping: boolean;
  /** Set once its process is gone. */
  outcome: TryOutcome | undefined;
  delivered: boolean;
}

const goesOn = (outcome: TryOutcome) =>
  outcome.kind === "reschedule" ||
  outcome.kind === "not_ready" ||
  (outcome.kind === "stopped" && !outcome.started) ||
  (outcome.kind === "failed" && outcome.decision?.action === "reschedule");

/** The processes, here and on other machines, and the unreliable way from them to the engine. */
export class Workers {
  readonly jobs = new Map<string, Job>();
  readonly #finished: Job[] = [];
  readonly #usedNumbers = new Set<string>();
  readonly #dice: Dice;
  readonly #ledger: Ledger;

  constructor(dice: Dice, ledger: Ledger) {
    this.#dice = dice;
    this.#ledger = ledger;
  }

  /** `guard` keeps a dead engine from acting, and carries a checker's error past a live one. */
  executor(remote: boolean, guard: (act: () => void) => void): Executor {
    let events: ExecutorEvents;
    return {
      outlivesScheduler: remote,
      connect(listener) {
        events = listener;
      },
      start: (request) =>
        guard(() =>
          this.#start({ request, remote, events, taken: false, stopping: false, outcome: undefined, delivered: false }),
        ),
      adopt: (token) =>
        guard(() => {
          const job = this.jobs.get(token);
          if (job) Object.assign(job, { events, delivered: false });
          else events.finished({ token, outcome: { kind: "stopped", started: false } });
        }),
      stop: (token) => guard(() => Object.assign(this.jobs.get(token) ?? {}, { stopping: true })),
      acknowledge: (token) =>
        guard(() => {
          const job = this.jobs.get(token);
          if (job && this.jobs.delete(token)) this.#finished.push(job);
        }),
      close: async () => {},
    };
  }

  #start(job: Job): void {
    const { request } = job;
    const number = `${nameOf(request)} try ${request.tryNumber}`;
    demand(!this.#usedNumbers.has(number), "try numbers", () => `${number} is used twice`);
    this.#usedNumbers.add(number);
    this.jobs.set(request.token, job);
    checkStart(
      this.#ledger,
      request,
      [...this.jobs.values()].filter(({ outcome }) => !outcome).map((other) => other.request),
    );
  }

  /** The scheduler's machine loses its tries, and those elsewhere have nobody to tell. */
  orphan(): void {
    for (const [token, job] of this.jobs) {
      job.events = undefined;
      if (!job.remote) this.jobs.delete(token);
    }
  }

  #end(job: Job, faults: boolean): TryOutcome {
    const dice = this.#dice;
    const task = this.#ledger.runs.has(job.request.runKey) && this.#ledger.taskOf(job.request);
    if (!task || (job.stopping && dice.chance(0.8))) return { kind: "stopped", started: job.taken };
    if (faults && job.remote && dice.chance(0.1)) return { kind: "lost", reason: "its worker died" };
    return drawOutcome(dice, this.#ledger.specOf(job.request.runKey), task);
  }

  /** Moves one job on. False when none can move. */
  step(faults: boolean): boolean {
    const dice = this.#dice;
    const open = [...this.jobs.values()].filter(({ outcome, delivered, events }) => !outcome || (events && !delivered));
    if (open.length === 0) return false;
    const job = dice.pick(open);
    const { request } = job;
    if (!job.taken && !job.stopping) {
      job.taken = true;
      job.events?.started(request.token);
      if (faults && dice.chance(0.3)) return true;
    }
    if (!job.outcome) {
      job.outcome = this.#end(job, faults);
      if (goesOn(job.outcome)) this.#usedNumbers.delete(`${nameOf(request)} try ${request.tryNumber}`);
    }
    // A result may be late, or be dropped, so that its try is taken for lost.
    if (faults && dice.chance(0.15)) return true;
    if (faults && job.remote && dice.chance(0.05)) job.outcome = { kind: "lost", reason: "its result never came" };
    job.delivered = job.events !== undefined;
    job.events?.finished({ token: request.token, outcome: job.outcome });
    return true;
  }

  /** Sends a result again, perhaps long after it was acknowledged. */
  repeat(): void {
    const { request, outcome, events } = this.#dice.pick([...this.#finished, ...this.jobs.values()]) ?? {};
    if (request && outcome) events?.finished({ token: request.token, outcome });
  }
}
