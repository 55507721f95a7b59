import { oneOf } from "../../app/setting-values.ts";
import { findDag } from "../../operations/dags.ts";
import { command } from "../command.ts";
import { aliased, option, withDefault } from "../options.ts";
import { print, printExactly } from "../terminal.ts";

const FORMATS = ["text", "mermaid", "dot"] as const;

export const commands = [
  command(
    "dags show <dag_id>",
    {
      summary: "Draw a DAG's graph in the terminal, or as Mermaid or DOT",
      examples: ["dags show orders", "dags show orders -o dot | dot -Tsvg > orders.svg"],
      options: {
        format: aliased(
          withDefault(option("-o, --output <format>", FORMATS.join(", "), oneOf(FORMATS)), "text"),
          "--format",
        ),
      },
    },
    async ({ dagId, format }, session) => {
      const { spec } = await findDag(await session.context(), dagId);
      if (format !== "text") return printExactly((await import("../drawing/graph-languages.ts"))[format](spec));
      const { textGraph } = await import("../drawing/text-graph.ts");
      for (const line of textGraph(spec)) print(...line);
    },
  ),
];
