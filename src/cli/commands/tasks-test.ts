import { inspect } from "node:util";
import { formatDuration } from "../../model/time/duration.ts";
import type { TryOutcome } from "../../model/tries.ts";
import { decodeValue } from "../../model/values.ts";
import { command } from "../command.ts";
import { conf, jsonObject, mapIndex, option } from "../options.ts";
import { note, print } from "../terminal.ts";
import { stateStyle } from "../wording.ts";

/** The state that the try would leave, leaving retries aside, and why. */
function endOf(outcome: TryOutcome): [state: string, reason: string | undefined] {
  if (outcome.kind === "reschedule")
    return ["up_for_reschedule", outcome.reason ?? `after ${formatDuration(outcome.delayMs)}`];
  if (outcome.kind === "not_ready") return ["up_for_reschedule", outcome.reason ?? "not ready"];
  if (outcome.kind !== "failed") return [outcome.kind, "reason" in outcome ? outcome.reason : undefined];
  const { action = "default", reason } = outcome.decision ?? {};
  const advice = action === "default" ? undefined : `its retry policy says to ${action}${reason ? `: ${reason}` : ""}`;
  return [action === "skip" ? "skipped" : "failed", advice];
}

export const commands = [
  command(
    "tasks test <dag_id> <task_id> [date_or_run_id]",
    {
      summary: "Run one try of one task in this process, and store nothing",
      details:
        "It ignores upstream states, and a debugger can step through it. Inputs come from that date's stored run, " +
        "or from --outputs. It prints the task's output, and exits with 0 if the task succeeds or skips.",
      examples: [
        "tasks test orders extract 2026-03-09",
        `tasks test orders load 2026-03-09 --outputs '{"extract": [1, 2]}'`,
      ],
      options: {
        outputs: option("--outputs <json>", "What upstream tasks returned, by task id", jsonObject),
        mapIndex,
        conf,
      },
    },
    async ({ dateOrRunId, outputs = {}, ...input }, session) => {
      const { showError, showTrigger, testInThisProcess, writeLog } = await import("../in-this-process.ts");
      const { testTask } = await import("../../testing/test-task.ts");
      return testInThisProcess(session, input, async (subject) => {
        const { outcome, triggered } = await testTask(subject, { ...input, dateOrRunId, outputs, write: writeLog });
        const [state, reason] = endOf(outcome);
        triggered.forEach(showTrigger);
        if (outcome.kind === "failed") showError(outcome.error);
        note(["bold", `${input.taskId}  `], [stateStyle(state), state], ["dim", reason ? `  ${reason}` : ""]);
        if (outcome.kind === "success" && outcome.output !== undefined) {
          print(inspect(decodeValue(outcome.output), { depth: 6 }));
        }
        return state === "success" || state === "skipped" ? 0 : 1;
      });
    },
  ),
];
