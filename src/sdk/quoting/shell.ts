import { inSingleQuotes } from "../../model/text/shell-word.ts";
import { TemplateError } from "../templates/objects.ts";
import { type Piece, refusal, textOf, type Value } from "../templates/text.ts";
import { HOLE, withHoles } from "./holes.ts";
import { judgeCommand, type Quoting, type Spot } from "./shell-commands.ts";
import { ShellScanner } from "./shell-scanner.ts";

/** A script, and the environment variables from which it reads its values. */
export interface ShellScript {
  script: string;
  env: Record<string, string>;
}

const PLAIN = /^[\p{L}\p{N}_@%+=:,./-]+$/u;

const EVALUATES_VARIABLES =
  /\(\(|\$\[|\[\[|\$\{(!|#?\w+(\[|:(?![-=?+])))|\]\+?=|\b(let|declare|typeset|local|unset|read|RANDOM|OPTIND)\b|\s-v\s/;

/** What closes and reopens each kind of quote around a word. */
const AROUND: Partial<Record<Quoting, [string, string]>> = { single: ["'", "'"], ansi: ["'", "$'"] };

const quoted = (text: string): string => (PLAIN.test(text) ? text : `'${inSingleQuotes(text)}'`);

function check(value: Value, { quoting, use }: Spot): void {
  if (use === "arithmetic") {
    if (!/^-?\d+$/.test(value.text)) throw refusal(value, "stands in shell arithmetic, and is not a whole number.");
  } else if (quoting === "inline" || use === "syntax") {
    if (!/^[\w.-]+$/.test(value.text)) {
      throw refusal(value, "is not a plain word, and cannot be quoted where it stands. Put it in a variable first.");
    }
  } else if (use === "program" && !value.configured) {
    throw refusal(value, "would be run as a command. Write the command out, and give it the value as an argument.");
  } else if (use === "code" && value.text !== "" && !PLAIN.test(value.text)) {
    throw refusal(
      value,
      "would be read as code by a second shell. Pass it as an argument, or as $(printf %q {{ x }}).",
    );
  }
}

/** Bash runs the command in `a[$(command)]` wherever that text ends up as a number or a variable's name. */
function checkSubscripts(values: readonly Value[]): void {
  const text = textOf(values);
  const start = text.search(/\w\[/);
  if (start >= 0 && /`|[$<>]\(|\$\{/.test(text.slice(start, text.lastIndexOf("]") + 1))) {
    throw new TemplateError("a value has the form name[$(command)], which bash would run if it computed with it.");
  }
}

/** For people to read and to paste: the value itself, quoted. */
function shownAs({ text }: Value, quoting: Quoting): string {
  if (quoting === "comment") return text.replace(/\n/g, "\n# ");
  if (quoting === "single") return inSingleQuotes(text);
  if (quoting === "double") return /[$`"\\]/.test(text) ? `"${quoted(text)}"` : text;
  if (quoting === "ansi") return /['\\]/.test(text) ? `'${quoted(text)}$'` : text;
  return quoting === "none" ? quoted(text) : text;
}

function referenceTo(name: string, quoting: Quoting): string {
  if (quoting === "double" || quoting === "heredoc") return `\${${name}}`;
  const [close, open] = AROUND[quoting] ?? ["", ""];
  return `${close}"\${${name}}"${open}`;
}

export function shellScriptOf(pieces: readonly Piece[]): { result: ShellScript; shown: string } {
  const { text, values } = withHoles(pieces);
  const { spots, edits } = new ShellScanner(text);
  if (EVALUATES_VARIABLES.test(text)) checkSubscripts(values);
  const names = new Map<string, string>();
  let [script, shown] = ["", ""];
  for (let at = 0, next = 0; at < text.length; at++) {
    const value = text[at] === HOLE ? values[next++] : undefined;
    if (value === undefined) {
      script += edits.get(at) ?? text[at];
      shown += text[at];
      continue;
    }
    const spot = spots.get(at) ?? { quoting: "inline" };
    check(value, spot);
    shown += shownAs(value, spot.quoting);
    if (spot.quoting === "inline") script += value.text;
    else if (spot.quoting !== "comment") {
      const name = names.get(value.text) ?? `_millrace_${names.size + 1}`;
      names.set(value.text, name);
      script += referenceTo(name, spot.quoting);
    }
  }
  return { result: { script, env: Object.fromEntries(Array.from(names, ([value, name]) => [name, value])) }, shown };
}

/** No shell reads these, unless the program is one. */
export function argvOf(args: readonly Piece[][]): { result: string[]; shown: string } {
  const words = args.map(withHoles).map(({ text, values }) => ({
    text,
    spots: values.map((value) => ({ quoting: "none", value }) as Spot & { value: Value }),
  }));
  judgeCommand(words);
  for (const { spots } of words) for (const spot of spots) check(spot.value, spot);
  const result = args.map(textOf);
  return { result, shown: result.map(quoted).join(" ") };
}
