import { oneOf } from "../../app/setting-values.ts";
import { UserError } from "../../model/errors.ts";
import { parseJsonObject } from "../../operations/json-input.ts";
import { variables } from "../../operations/secrets.ts";
import { exportedVariables, importedVariables } from "../../operations/variable-formats.ts";
import { command } from "../command.ts";
import { readTextFile, writeExport } from "../files.ts";
import { noteImported, warnOfOverride } from "../notices.ts";
import { flag, option, output, textOption, withDefault } from "../options.ts";
import { jsonText, printRows } from "../rows.ts";
import { note, printExactly } from "../terminal.ts";
import { counted } from "../wording.ts";

function requireJson(key: string, text: string): void {
  try {
    JSON.parse(text);
  } catch {
    throw new UserError(`The value of "${key}" is not JSON. Leave out --json for plain text.`);
  }
}

const list = command(
  "variables list",
  { summary: "List the stored variables, without their values", examples: ["variables list"], options: { output } },
  async ({ output }, session) => {
    const stored = await variables.list(await session.context({ dags: false }));
    await printRows(
      output,
      stored.map(({ key, description }) => ({ key, description })),
    );
  },
);

const get = command(
  "variables get <key>",
  {
    summary: "Print a variable's value, as a task would get it",
    examples: ["variables get region --default eu"],
    options: {
      fallback: textOption("-d, --default <value>", "What to print if there is no such variable"),
      json: flag("-j, --json", "Refuse a value that is not JSON"),
    },
  },
  async ({ key, fallback, json }, session) => {
    const context = await session.context({ dags: false });
    const value =
      (await variables.lookUp(context, key))?.value ?? fallback ?? (await variables.find(context, key)).value;
    if (json) requireJson(key, value);
    await printExactly(`${value}\n`);
  },
);

const set = command(
  "variables set <key> [value]",
  {
    summary: "Store a variable, encrypted",
    details: "Its value is masked in logs if its key has a word such as password, secret or token.",
    examples: ["variables set region eu", "variables set api_token --stdin < token.txt"],
    options: {
      description: textOption("--description <text>", "What it is for"),
      json: flag("-j, --json", "Refuse a value that is not JSON"),
      stdin: flag("--stdin", "Read the value from standard input, less one newline at its end"),
    },
  },
  async ({ key, value: typed, description, json, stdin }, session) => {
    if (stdin === (typed !== undefined)) throw new UserError("Give the value after the key, or else with --stdin.");
    const value = typed ?? (await readTextFile("-")).replace(/\r?\n$/, "");
    if (json) requireJson(key, value);
    const context = await session.context({ dags: false });
    const kept = description ?? (await context.store.variables.get(key))?.description;
    await variables.put(context, [{ key, value, description: kept || null }], "overwrite");
    note(`Set the variable ${key}.`);
    warnOfOverride(variables.overriddenBy(context, key));
  },
);

const remove = command(
  "variables delete <key>",
  { summary: "Delete a variable", examples: ["variables delete region"] },
  async ({ key }, session) => {
    await variables.remove(await session.context({ dags: false }), key);
    note(`Deleted the variable ${key}.`);
  },
);

const ACTIONS = ["overwrite", "skip", "fail"] as const;

const importFile = command(
  "variables import <file>",
  {
    summary: "Store variables from a JSON file, as Airflow exports it",
    examples: ["variables import variables.json -a skip"],
    options: {
      action: withDefault(
        option("-a, --action-on-existing-key <action>", ACTIONS.join(", "), oneOf(ACTIONS)),
        "overwrite",
      ),
    },
  },
  async ({ file, action }, session) => {
    const records = importedVariables(parseJsonObject(await readTextFile(file), file));
    noteImported(
      "variable",
      records.length,
      await variables.put(await session.context({ dags: false }), records, action),
    );
  },
);

const exportFile = command(
  "variables export <file>",
  {
    summary: "Write the variables, unencrypted, to a JSON file, or with - to standard output",
    examples: ["variables export variables.json"],
  },
  async ({ file }, session) => {
    const stored = await variables.list(await session.context({ dags: false }));
    await writeExport(file, jsonText(exportedVariables(stored)), counted(stored.length, "variable"));
  },
);

export const commands = [list, get, set, remove, importFile, exportFile];
