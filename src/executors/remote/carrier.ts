import { messageOf } from "../../model/errors.ts";
import type { Delivery, RemoteTry } from "../../model/remote.ts";
import type { TryResult } from "../../model/tries.ts";
import { plainError } from "../../processes/assignment.ts";

/** Tells workers of tries. It may repeat or drop one: what nobody claims is delivered again. */
export interface Carrier {
  deliver(deliveries: Delivery[]): Promise<void>;
  /** Looks for tries that can give no result of their own, and cleans up. */
  review?(readTries: () => Promise<RemoteTry[]>): Promise<void>;
  close(): Promise<void>;
}

export interface CarrierHost {
  /** Set apart from other installations by this. */
  installation: string;
  /** Ends a try that nobody has claimed, or that `deadWorker` has: the name of one that is certain to run no code. */
  settle(result: TryResult, deadWorker?: string): void;
}

/** Stands in for one that is not set up, so that its tries fail with the reason and do not wait for ever. */
export function brokenCarrier(cause: unknown, host: CarrierHost): Carrier {
  const error = plainError("ExecutorError", messageOf(cause));
  return {
    async deliver(deliveries) {
      for (const { token } of deliveries) host.settle({ token, outcome: { kind: "failed", error } });
    },
    async close() {},
  };
}
