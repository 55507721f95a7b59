import { UserError } from "../model/errors.ts";
import type { PoolMessage } from "../model/runner-messages.ts";
import type { TaskServices } from "../model/task-services.ts";
import type { PoolPipe } from "./pool-pipe.ts";

type Answer = PoolMessage & { type: "answer" };

/** Asks the pool, since a task process has no way into the store. */
export class RemoteServices {
  readonly services: TaskServices;
  readonly #pipe: PoolPipe;
  readonly #unanswered = new Map<number, (answer: Answer) => void>();
  #lastId = 0;

  constructor(pipe: PoolPipe) {
    this.#pipe = pipe;
    const remote = <S extends keyof TaskServices>(service: S): TaskServices[S] =>
      ((argument: unknown) => this.#call(service, argument)) as TaskServices[S];
    this.services = {
      variable: remote("variable"),
      connection: remote("connection"),
      previous: remote("previous"),
      previousSuccessfulRun: remote("previousSuccessfulRun"),
      output: remote("output"),
      assetEvents: remote("assetEvents"),
      onceResult: remote("onceResult"),
      rememberOnce: remote("rememberOnce"),
      triggerRun: remote("triggerRun"),
      stateOf: remote("stateOf"),
    };
  }

  get waiting(): boolean {
    return this.#unanswered.size > 0;
  }

  hear(answer: Answer): void {
    this.#unanswered.get(answer.id)?.(answer);
    this.#unanswered.delete(answer.id);
  }

  async #call(service: keyof TaskServices, argument: unknown): Promise<unknown> {
    const id = ++this.#lastId;
    this.#pipe.hold(true);
    this.#pipe.send({ type: "call", id, service, argument });
    const { value, refusal } = await new Promise<Answer>((resolve) => this.#unanswered.set(id, resolve));
    if (!refusal) return value;
    // Made here, so that its stack leads to the line that asked.
    throw refusal.code ? new UserError(refusal.message, refusal.code) : new Error(refusal.message);
  }
}
