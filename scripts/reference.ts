// The text of docs/cli.md and docs/settings.md. `npm run reference` writes them, and a test keeps them current.
import { SETTINGS, type Setting } from "../src/app/settings.ts";
import type { CliCommand } from "../src/cli/command.ts";
import { COMMAND_TABLE, loadCommands } from "../src/cli/command-table.ts";
import type { CliOption } from "../src/cli/options.ts";
import { GLOBAL_OPTIONS } from "../src/cli/program.ts";

const MADE = "<!-- Made from the code by `npm run reference`. -->";

const code = (text: string | undefined): string => (text === undefined ? "" : `\`${text}\``);

function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [header, header.map(() => "---"), ...rows].map(line).join("\n");
}

function optionsTable(options: CliOption[]): string {
  const rows = options.map(({ flags, aliases = [], description }) => [
    [flags, ...aliases].map(code).join(", "),
    description,
  ]);
  return table(["Option", "Meaning"], rows);
}

function commandSection({ usage, summary, details, examples, options = {} }: CliCommand, level: string): string {
  const parts = [
    `${level} ${code(usage)}`,
    `${summary}. ${details ?? ""}`.trim(),
    Object.keys(options).length > 0 && optionsTable(Object.values(options)),
    ["```sh", ...examples.map((example) => `millrace ${example}`), "```"].join("\n"),
  ];
  return parts.filter(Boolean).join("\n\n");
}

async function wordSection(word: string, summary: string | undefined): Promise<string> {
  const sections = (await loadCommands([word])).map((command) => commandSection(command, summary ? "###" : "##"));
  return [...(summary ? [`## ${word}`, `${summary}.`] : []), ...sections].join("\n\n");
}

export async function cliPage(): Promise<string> {
  const sections = await Promise.all(
    Object.entries(COMMAND_TABLE).map(([word, { summary }]) => wordSection(word, summary)),
  );
  return `${MADE}

# The command line

Every command works the same whether or not a scheduler is running. With none, a command that changes runs hosts the
engine itself for as long as it needs it, and hands over when \`millrace start\` asks. A command that needs DAGs first
loads the files that changed.

${optionsTable(Object.values(GLOBAL_OPTIONS))}

The other settings are in [Settings](settings.md).

**Output.** Data goes to standard output, and everything else to standard error. \`-o json\` and \`-o yaml\` hold every
field; \`table\` and \`plain\` (tab-separated) hold the main ones. Times are in UTC. Colours are for terminals only:
\`NO_COLOR\` turns them off, and \`FORCE_COLOR\` on. Escape sequences in logs and values are dropped on a terminal, and a pipe
gets the exact bytes.

**Dates.** \`2026-03-09\`, \`2026-03-09 06:00\`, \`2026-03-09T06:00:00Z\` and \`9 March 2026\` all work. A date without an
offset is in the DAG's zone, and a bare date names that whole day. One that can be read two ways, such as \`03/09/2026\`,
is refused.

${table(
  ["Exit status", "Meaning"],
  [
    ["0", "Done"],
    ["1", "A run or check failed, a run is blocked, or the system refused something"],
    ["2", "Wrong usage or input"],
    ["130, 143", "Ctrl-C or SIGTERM ended the wait for a run, which can be resumed"],
  ],
)}

${sections.join("\n\n")}
`;
}

export function settingsPage(): string {
  const rows = Object.values<Setting>(SETTINGS).map((setting) => [
    [setting.variable, setting.flag?.split(" ")[0]].filter(Boolean).map(code).join(", "),
    code(setting.default),
    setting.description,
  ]);
  return `${MADE}

# Settings

A flag comes before its environment variable, and that before the default. An empty variable counts as unset.
Durations are written like \`250ms\`, \`90s\`, \`1h30m\` or \`2d\`; a bare number is seconds.

${table(["Setting", "Default", "Meaning"], rows)}

## Variables and connections

These take the place of what is stored, for the process that runs the task. \`AIRFLOW_\` works in place of \`MILLRACE_\`.

${table(
  ["Environment variable", "Gives"],
  [
    ["`MILLRACE_VAR_REGION=eu`", "The variable `region`"],
    ["`MILLRACE_CONN_DB=postgres://etl:secret@host:5432/sales`", "The connection `db`, from a URI"],
    ['`MILLRACE_CONN_API={"conn_type": "http", "host": "example.com"}`', "The connection `api`, from JSON"],
  ],
)}
`;
}
