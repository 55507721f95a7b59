import type { TaskError } from "../model/runs.ts";
import { plainError } from "./assignment.ts";
import type { Exit } from "./child.ts";

function howItEnded({ code, signal }: Exit): string {
  return signal === null ? `exited with code ${code}` : `was killed by ${signal}`;
}

/** For a process that ended in the middle of a job. */
export function exitError(exit: Exit): TaskError {
  if (exit.code !== 0 && exit.tail.includes("JavaScript heap out of memory")) {
    return plainError(
      "OutOfMemoryError",
      "The process ran out of memory. Hold less data at once, or raise the limit with NODE_OPTIONS=--max-old-space-size=<MiB>.",
    );
  }
  const hint = exit.signal === "SIGKILL" ? " The system does that to a process when memory runs out." : "";
  return plainError("ProcessExitError", `The process ${howItEnded(exit)} before it gave a result.${hint}`);
}

/** For a process that ended before it could take a job. */
export function startError(exit: Exit): TaskError {
  const how = exit.code === null && exit.signal === null ? "" : ` It ${howItEnded(exit)}.`;
  return plainError("ProcessStartError", `A task process could not start.${how}\n${exit.tail}`.trimEnd());
}
