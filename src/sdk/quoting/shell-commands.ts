import { HOLE } from "./holes.ts";

export type Quoting = "none" | "double" | "single" | "ansi" | "heredoc" | "comment" | "inline";

/** Where a value stands in a script. */
export interface Spot {
  /** `inline` is a place where a variable cannot stand for it. */
  quoting: Quoting;
  /** What bash would do with it there, other than pass it on. */
  use?: "arithmetic" | "code" | "program" | "syntax";
}

export interface Word {
  text: string;
  /** Its own values, without those of the commands that it substitutes. */
  spots: Spot[];
}

const SHELL = /(^|\/)(ba|da|z|k)?sh$/;
/** These join their arguments, and give them to a shell. */
const JOINS_CODE = /(^|\/)(eval|ssh|trap|watch)$/;
const WRAPPER = /(^|\/)(sudo|env|nohup|nice|timeout|command|builtin|sshpass|xargs)$/;

function mark(words: readonly (Word | undefined)[], use: Spot["use"]): void {
  for (const word of words) for (const spot of word?.spots ?? []) spot.use ??= use;
}

/** Where the command names a program that `names` matches: first, or behind something like `sudo`. */
function programAt(words: readonly Word[], names: RegExp): number {
  const at = words.findIndex(({ text }) => names.test(text));
  return at === 0 || WRAPPER.test(words[0]?.text ?? "") ? at : -1;
}

/** Marks the values that one simple command would run. `input` are those that it gets on stdin. */
export function judgeCommand(words: readonly Word[], input: readonly Word[] = []): void {
  const [first] = words;
  if (first?.text.replaceAll(HOLE, "").replace(/["']/g, "") === "") mark([first], "program");
  if (first?.text === "let") mark(words, "arithmetic");
  const joiner = programAt(words, JOINS_CODE);
  if (joiner >= 0) mark(words.slice(joiner), "code");
  const shell = words.findIndex(({ text }) => SHELL.test(text) || text === "su");
  const script = words.findIndex(({ text }, at) => shell >= 0 && at > shell && /^-[a-z]*c[a-z]*$/.test(text));
  if (script >= 0) mark([words[script + 1]], "code");
  const last = words.findLast(({ text }) => !text.startsWith("-"));
  const readsScript = SHELL.test(last?.text ?? "") || (joiner >= 0 && words.length - joiner <= 2);
  if (readsScript) mark(input, "code");
}

/** In `[[ ]]`, the two sides of `-eq` and its kin are arithmetic. */
export function judgeTest(words: readonly Word[]): void {
  for (const [at, { text }] of words.entries()) {
    if (/^-(eq|ne|lt|le|gt|ge)$/.test(text)) mark([words[at - 1], words[at + 1]], "arithmetic");
  }
}
