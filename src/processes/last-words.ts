import type { Job } from "../model/runner-messages.ts";
import type { TaskError } from "../model/runs.ts";
import type { TryOutcome } from "../model/tries.ts";
import type { Ending } from "./assignment.ts";

function errorText({ name, message, stack }: TaskError): string {
  return stack ?? `${name}: ${message}`;
}

/** What a job's log ends with when the job did not go well. */
export function lastWords(job: Job, ending: Ending): string | undefined {
  switch (ending.kind) {
    case "answered": {
      if (job.kind !== "try") return undefined;
      const outcome = ending.value as TryOutcome;
      return outcome.kind === "failed" ? errorText(outcome.error) : undefined;
    }
    case "failed":
    case "timed_out":
      return errorText(ending.error);
    case "stopped":
      return ending.started ? `Stopped: ${ending.reason}` : undefined;
    case "lost":
      return `Not started: ${ending.reason}`;
  }
}
