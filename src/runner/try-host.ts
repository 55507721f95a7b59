import type { Limits } from "../model/limits.ts";
import type { TryNotes } from "../model/runs.ts";
import type { TaskServices } from "../model/task-services.ts";

/** What a try or a callback needs of the process that runs it. */
export interface TryHost {
  readonly services: TaskServices;
  /** Read only when the user's code asks for it, so a getter can make it on demand. */
  readonly signal: AbortSignal;
  /** Each call adds to the notes before it. */
  note(notes: TryNotes): void;
  /** Adds text to the log. */
  write(text: string): void;
  readonly dagsFolder: string;
  readonly limits: Limits;
}
