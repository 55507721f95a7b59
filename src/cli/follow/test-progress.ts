import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { type InstanceRecord, instanceName } from "../../model/runs.ts";
import { callbackName } from "../../operations/callbacks.ts";
import type { DagTestOptions, Difference } from "../../testing/test-dag.ts";
import { showError, writeLog } from "../in-this-process.ts";
import { note, print } from "../terminal.ts";
import { counted, elapsed, firstLine, stateStyle } from "../wording.ts";

const MOST_DIFFERENCES = 20;

/** Says what happens in `dags test`. A retry's delay is passed over, but a sensor waits for something real. */
export function testProgress(): Pick<DagTestOptions, "write" | "onCommit" | "onCallback" | "pace"> {
  const waiting = new Set<InstanceRecord>();
  return {
    write: writeLog,
    onCommit(_, transitions) {
      for (const { instance, state } of transitions) {
        if (instance === null || state === "running") continue;
        const { reason, report } = instance;
        if (state === "up_for_reschedule") waiting.add(instance);
        if (report?.error?.stack && (state === "failed" || state === "up_for_retry")) showError(report.error);
        note(["bold", `${instanceName(instance)}  `], [stateStyle(state), state], ["dim", reason ? `  ${reason}` : ""]);
      }
    },
    onCallback({ target }, { notifiers, threw }) {
      const unsent = notifiers.length === 0 ? "" : `; ${notifiers.join(" and ")} sends nothing in a test`;
      note([
        threw ? "yellow" : "dim",
        `${callbackName(target)} ${threw ? `threw ${firstLine(threw)}` : "was called"}${unsent}`,
      ]);
    },
    async pace(now, to) {
      for (const instance of waiting) if (instance.state !== "up_for_reschedule") waiting.delete(instance);
      const [first] = waiting;
      if (first === undefined) return;
      if (to - now > 5000)
        note(["dim", `Waiting ${elapsed(to - now)} for ${instanceName(first)}. -m passes a task over.`]);
      await sleep(to - now);
    },
  };
}

const brief = (value: unknown): string =>
  firstLine(inspect(value, { depth: 1, maxArrayLength: 5, breakLength: Infinity, compact: true }));

/** Returns whether there was none. */
export function reportDifferences(differences: Difference[]): boolean {
  if (differences.length === 0) note(["green", "Both passes gave the same outputs and check values."]);
  else note(["red", `The second pass has ${counted(differences.length, "difference")} from the first:`]);
  for (const { what, first, second } of differences.slice(0, MOST_DIFFERENCES)) {
    print(["bold", what], ` was ${brief(first)}, then ${brief(second)}`);
  }
  if (differences.length > MOST_DIFFERENCES) note(`and ${differences.length - MOST_DIFFERENCES} more.`);
  return differences.length === 0;
}
