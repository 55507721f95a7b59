import { messageOf } from "../../model/errors.ts";

/** Hears of each failure, and null for each success. */
export type FailureListener = (error: unknown) => void;

/** Reports when `what` starts to fail and when it works again, and not each attempt between. */
export function outageOf(what: string, report: (message: string) => void): FailureListener {
  let failing = false;
  return (error) => {
    if (failing === (error !== null)) return;
    failing = !failing;
    const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    report(failing ? `${what} failed, and is being tried again: ${cause}` : `${what} works again.`);
  };
}
