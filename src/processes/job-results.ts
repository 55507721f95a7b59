import type { Bundle } from "../model/catalog.ts";
import type { TaskError } from "../model/runs.ts";
import type { FileDescription } from "../model/spec.ts";
import type { SecretMasker } from "../model/text/secret-masker.ts";
import type { TryOutcome } from "../model/tries.ts";
import { type Ending, plainError } from "./assignment.ts";

type Unanswered = Exclude<Ending, { kind: "answered" }>;

function errorOf(ending: Unanswered): TaskError {
  return "error" in ending ? ending.error : plainError("Error", `It did not finish: ${ending.reason}.`);
}

/** The error, for a reader who expected more than the file's loading. */
function errorOfJob(ending: Unanswered): TaskError {
  const error = errorOf(ending);
  if (!("loading" in ending && ending.loading)) return error;
  return { ...error, message: `The DAG file could not be loaded. ${error.message}` };
}

export function tryOutcome(ending: Ending<TryOutcome>): TryOutcome {
  switch (ending.kind) {
    case "answered":
      return ending.value;
    case "stopped":
      return { kind: "stopped", started: ending.started };
    case "lost":
      return ending;
    default:
      return {
        kind: "failed",
        error: errorOfJob(ending),
        ...(ending.kind === "timed_out" && !ending.loading && { timedOut: true }),
        ...(ending.decision && { decision: ending.decision }),
      };
  }
}

/** Masks what people read. An output is data for other tasks, and stays as it is. */
export function maskOutcome(outcome: TryOutcome, masker: SecretMasker): TryOutcome {
  if (outcome.kind === "success") return outcome;
  const masked = { ...outcome };
  if ("reason" in masked && masked.reason) masked.reason = masker.mask(masked.reason);
  if (masked.kind !== "failed") return masked;
  masked.error = masker.maskDeep(masked.error);
  if (masked.decision?.reason) masked.decision = { ...masked.decision, reason: masker.mask(masked.decision.reason) };
  return masked;
}

/** For jobs that answer with what went wrong, or null. */
export function complaint(ending: Ending<string | null>): string | null {
  return ending.kind === "answered" ? ending.value : errorOfJob(ending).message;
}

const WHILE_LOADING =
  "This happened while the file was loading: mend it, move that work into a task, or list a file that is no DAG in .millraceignore.";

export function fileDescription(ending: Ending<FileDescription>, bundle: Bundle): FileDescription {
  if (ending.kind === "answered") return ending.value;
  const error = errorOf(ending);
  const place = error.place ?? { file: bundle.file, line: null, column: null };
  const sourceLine = place.line === null ? null : (bundle.sources[place.file]?.split(/\r?\n/)[place.line - 1] ?? null);
  const isOurs = error.stack === null || ["Error", "UserError", "ProcessExitError"].includes(error.name);
  const what = isOurs ? error.message : `${error.name}: ${error.message}`;
  const hasWayOut = ending.kind !== "failed" || error.name === "UserError";
  const message = hasWayOut ? what : `${what.replace(/(?<![.?!])$/, ".")} ${WHILE_LOADING}`;
  const reads = ending.kind === "failed" ? ending.reads : undefined;
  return { dags: [], listeners: [], problems: [{ place, dagId: null, message, sourceLine }], reads };
}
