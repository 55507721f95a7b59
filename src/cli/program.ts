import { Command, CommanderError, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { SETTINGS, type SettingName } from "../app/settings.ts";
import { isUserError, UserError } from "../model/errors.ts";
import type { CliCommand } from "./command.ts";
import { COMMAND_TABLE, loadCommands } from "./command-table.ts";
import { type CliOption, settingFlag } from "./options.ts";
import { Session } from "./session.ts";
import { note, print } from "./terminal.ts";

/** Every command takes these, before or after its own words. */
export const GLOBAL_OPTIONS = { dags: settingFlag("dags"), home: settingFlag("home") };

const camel = (name: string): string => name.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());

/** Adds an option, and returns a way to get its value once the line is parsed. */
function declare(target: Command, { flags, description, aliases = [], read }: CliOption): () => unknown {
  const main = new Option(flags, description);
  const all = [main, ...aliases.map((alias) => new Option(main.required ? `${alias} <value>` : alias).hideHelp())];
  let given: string | true | undefined;
  let conflicting = false;
  for (const one of all) {
    target.addOption(one).on(`option:${one.name()}`, (value: string | undefined) => {
      conflicting ||= given !== undefined && given !== (value ?? true);
      given = value ?? true;
    });
  }
  return () => {
    try {
      if (conflicting) throw new UserError("it is given twice, with different values. Give one.");
      return read(given);
    } catch (error) {
      throw isUserError(error) ? new UserError(`${main.long}: ${error.message}`) : error;
    }
  };
}

function declareAll(target: Command, options: Record<string, CliOption>): () => Record<string, unknown> {
  const readers = Object.entries(options).map(([name, option]) => [name, declare(target, option)] as const);
  return () => Object.fromEntries(readers.map(([name, read]) => [name, read()]));
}

function examplesText(examples: string[]): string {
  return `\nExample${examples.length > 1 ? "s" : ""}:\n${examples.map((line) => `  millrace ${line}`).join("\n")}`;
}

function parentOf(program: Command, { usage, examples }: CliCommand): [parent: Command, usage: string] {
  const [word = "", ...rest] = usage.split(" ");
  const summary = COMMAND_TABLE[word]?.summary;
  if (summary === undefined) return [program, usage];
  const group =
    program.commands.find((other) => other.name() === word) ??
    program.command(word).description(summary).addHelpText("after", examplesText(examples));
  return [group, rest.join(" ")];
}

async function execute(command: CliCommand, input: Record<string, unknown>): Promise<number> {
  const flags = Object.entries(input).filter(([name]) => "flag" in (SETTINGS[name as SettingName] ?? {}));
  const session = new Session(Object.fromEntries(flags));
  try {
    return (await command.run(input, session)) ?? 0;
  } finally {
    await session.close();
  }
}

/** The first word that is neither a global option nor its value. */
function firstWord(argv: string[]): string {
  const takesValue = (word = ""): boolean => /^--(dags|home)$/.test(word);
  return argv.find((word, index) => !word.startsWith("-") && !takesValue(argv[index - 1])) ?? "";
}

async function parseAndRun(argv: string[]): Promise<number> {
  const program = new Command("millrace")
    .description(manifest.description)
    .version(manifest.version, "--version", "Print the version")
    .helpOption("-h, --help", "Show this help")
    .helpCommand("help [command]", "Show a command's help")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut: (text) => print(text.trimEnd()), writeErr: (text) => note(text.trimEnd()) })
    .addHelpText("after", examplesText(["init", "run hello", "start"]))
    .exitOverride();
  const globals = declareAll(program, GLOBAL_OPTIONS);
  const word = firstWord(argv);
  let status = 0;
  const needsAll = !Object.hasOwn(COMMAND_TABLE, word) && !argv.includes("--version");
  for (const command of await loadCommands(needsAll ? undefined : [word])) {
    const [parent, usage] = parentOf(program, command);
    const target = parent
      .command(usage)
      .summary(command.summary)
      .description([`${command.summary}.`, command.details].join(" ").trim())
      .showHelpAfterError(`Usage: millrace ${command.usage} [options]${examplesText(command.examples)}`)
      .addHelpText("after", examplesText(command.examples));
    const options = declareAll(target, command.options ?? {});
    target.action(async () => {
      const named = target.registeredArguments.map((one, index) => [camel(one.name()), target.args[index]]);
      status = await execute(command, { ...globals(), ...Object.fromEntries(named), ...options() });
    });
  }
  await program.parseAsync(argv.length === 0 ? ["--help"] : argv, { from: "user" });
  return status;
}

/** Only a fault of Millrace's own gets a stack. An error with a code is the system's or a database's. */
function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const { code, message, stack } = error as NodeJS.ErrnoException;
  const isOurFault = !isUserError(error) && (typeof code !== "string" || code.startsWith("ERR_"));
  note(["red", "error: "], (isOurFault ? stack : message) || code || String(error));
  return isUserError(error) ? 2 : 1;
}

/** Resolves to the exit status. */
export function runCli(argv: string[]): Promise<number> {
  return parseAndRun(argv).catch(explain);
}
