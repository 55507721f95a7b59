import { wholeNumber } from "../../app/setting-values.ts";
import { callbackLogKey } from "../../model/callbacks.ts";
import { UserError } from "../../model/errors.ts";
import { callbackName, failedCallbacks } from "../../operations/callbacks.ts";
import { readLog } from "../../operations/tries.ts";
import { command } from "../command.ts";
import { limit, output } from "../options.ts";
import { printRows, timeField } from "../rows.ts";
import { note, outputClosed, printStream } from "../terminal.ts";

const MOST_SEARCHED = 10_000;

export const commands = [
  command(
    "callbacks list",
    {
      summary: "List the callbacks that failed, newest first",
      details: "One that is pending will be tried again; one that is failed was given up.",
      examples: ["callbacks list"],
      options: { limit, output },
    },
    async ({ limit, output }, session) => {
      const failed = await failedCallbacks(await session.context({ dags: false }), limit);
      const rows = failed.map(({ id, target, facts, state, attempts, dueAt, error }) => ({
        id,
        callback: callbackName(target),
        dag_id: facts.dagId,
        run_id: facts.runId,
        task_id: facts.taskId,
        state,
        attempts,
        next_attempt: state === "pending" ? timeField(dueAt) : null,
        error,
      }));
      await printRows(output, rows, { empty: "No callback has failed." });
    },
  ),
  command(
    "callbacks logs <callback_id>",
    { summary: "Print what a failed callback wrote", examples: ["callbacks logs 12"] },
    async ({ callbackId }, session) => {
      const id = wholeNumber(1)(callbackId);
      const context = await session.context({ dags: false });
      const callback = (await failedCallbacks(context, MOST_SEARCHED)).find((failed) => failed.id === id);
      if (callback === undefined) {
        throw new UserError(`There is no failed callback ${id}. "millrace callbacks list" shows those there are.`);
      }
      await printStream(readLog(context, callbackLogKey(callback), { signal: outputClosed }));
      note(["red", "Its last error: "], callback.error ?? "");
    },
  ),
];
