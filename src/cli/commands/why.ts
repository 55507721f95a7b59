import { oneOf } from "../../app/setting-values.ts";
import { why } from "../../operations/why/why.ts";
import { command } from "../command.ts";
import { aliased, mapIndex, option, withDefault } from "../options.ts";
import { jsonText } from "../rows.ts";
import { print, printExactly } from "../terminal.ts";

const FORMATS = ["text", "json"] as const;

export const commands = [
  command(
    "why <dag_id> [task_id]",
    {
      summary: "Say why a task, a run or a DAG is in its state, and what would change that",
      details:
        "It follows the causes to their root, across tasks and runs. With no date or run id, it is about the oldest " +
        "unfinished run or else the latest, and about the run that comes next.",
      examples: ["why orders", "why orders load --date 2026-03-09"],
      options: {
        date: aliased(option("--date <date>", "The logical date, which need not have a run"), "--logical-date"),
        runId: option("-r, --run-id <id>", "The run"),
        mapIndex,
        output: withDefault(option("-o, --output <format>", FORMATS.join(", "), oneOf(FORMATS)), "text"),
      },
    },
    async ({ output, ...question }, session) => {
      const answer = await why(await session.context(), question);
      if (output === "json") return printExactly(jsonText(answer));
      for (const { depth, text, root } of answer.lines) {
        const indent = "  ".repeat(depth);
        print([root === null ? undefined : "bold", indent + text.replaceAll("\n", `\n${indent}  `)]);
      }
      for (const { advice, command } of answer.fixes) {
        print(advice);
        if (command !== null) print(["cyan", `  ${session.suggest(...command)}`]);
      }
    },
  ),
];
