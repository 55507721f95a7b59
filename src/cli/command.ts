import type { CliOption } from "./options.ts";
import type { Session } from "./session.ts";

type Camel<Name> = Name extends `${infer Head}_${infer Tail}` ? `${Head}${Capitalize<Camel<Tail>>}` : Name & string;

type Argument<Word> = Word extends `<${infer Name}>`
  ? { [Key in Camel<Name>]: string }
  : Word extends `[${infer Name}]`
    ? { [Key in Camel<Name>]: string | undefined }
    : unknown;

type Arguments<Usage> = Usage extends `${infer Word} ${infer Rest}`
  ? Argument<Word> & Arguments<Rest>
  : Argument<Usage>;

export type Values<Options> = { [Name in keyof Options]: Options[Name] extends CliOption<infer T> ? T : never };

/** 0 or nothing when done, and 1 when a run or check failed. Wrong input is thrown as a `UserError`, which gives 2. */
// biome-ignore lint/suspicious/noConfusingVoidType: a command may return what a printing function does
type Outcome = Promise<number | void>;

interface Description<Options> {
  summary: string;
  /** More for the command's own help and the reference. */
  details?: string;
  /** Each without the leading `millrace`. */
  examples: [string, ...string[]];
  options?: Options;
}

export interface CliCommand extends Description<Record<string, CliOption>> {
  /** The words and arguments: `tasks logs <dag_id> [task_id]`. */
  usage: string;
  run(input: Record<string, unknown>, session: Session): Outcome;
}

/** One description serves parsing, help and the reference. `run` gets `<dag_id>` as `dagId`, beside the options. */
export function command<Usage extends string, Options extends Record<string, CliOption> = Record<never, never>>(
  usage: Usage,
  description: Description<Options>,
  run: NoInfer<(input: Arguments<Usage> & Values<Options>, session: Session) => Outcome>,
): CliCommand {
  return { ...description, usage, run: run as CliCommand["run"] };
}
