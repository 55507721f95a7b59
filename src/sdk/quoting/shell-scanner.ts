import { TemplateError } from "../templates/objects.ts";
import { HOLE } from "./holes.ts";
import { judgeCommand, judgeTest, type Quoting, type Spot, type Word } from "./shell-commands.ts";

/** What may come before a command's name. */
const PREFIX = /^(if|then|else|elif|fi|do|done|while|until|time|exec|[!{}]|\w+(\[.*\])?\+?=.*)$/s;
const END_OF_HEREDOC = "MILLRACE_END_OF_TEXT";

interface Heredoc {
  /** Where its delimiter is written. */
  from: number;
  to: number;
  stripsTabs: boolean;
  command: Word[];
}

/**
 * Finds how each hole in a bash script is quoted. No value is written where it says `inline` unless it is plain,
 * and none anywhere else, so a script that it misreads gets a wrong text, but never runs a value.
 */
export class ShellScanner {
  /** By position. */
  readonly spots = new Map<number, Spot>();
  /** What takes the place of the character at a position, to keep its meaning beside a variable. */
  readonly edits = new Map<number, string>();
  readonly #source: string;
  /** The source up to the end of the heredoc or backquotes that are being read. */
  #text: string;
  #at = 0;
  #heredocs: Heredoc[] = [];

  constructor(source: string) {
    this.#source = source;
    this.#text = source;
    this.#commands(false);
  }

  get #more(): boolean {
    return this.#at < this.#text.length;
  }

  #sees(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    return pattern.exec(this.#text)?.[0];
  }

  #takes(pattern: RegExp): boolean {
    const found = this.#sees(pattern);
    this.#at += found?.length ?? 0;
    return found !== undefined;
  }

  #hole(spots: Spot[], spot: Spot): void {
    this.spots.set(this.#at++, spot);
    spots.push(spot);
  }

  #within(end: number, read: () => void): void {
    const outer = this.#text;
    this.#text = outer.slice(0, end);
    read();
    this.#text = outer;
    this.#at = end;
  }

  #literal(spots: Spot[], quoting: Quoting, end: RegExp): void {
    while (this.#more && this.#sees(end) === undefined) {
      if (this.#text[this.#at] === HOLE) this.#hole(spots, { quoting });
      else if (quoting !== "ansi" || !this.#backslash("\\\\")) this.#at++;
    }
  }

  /** Skips blanks and a comment. */
  #gap(): boolean {
    if (this.#text[this.#at] !== "#") return this.#takes(/([ \t]|\\\n)+/y);
    this.#literal([], "comment", /\n/y);
    return true;
  }

  #commands(inBrackets: boolean): void {
    let [words, input]: [Word[], Word[]] = [[], []];
    let inPattern = false;
    const finish = (): void => {
      if (!inPattern) judgeCommand(words, input);
      [words, input] = [[], []];
    };
    while (this.#more) {
      if (this.#gap()) continue;
      if (this.#takes(/\n/y)) {
        finish();
        for (const heredoc of this.#heredocs.splice(0)) this.#heredoc(heredoc);
      } else if (this.#takes(/\)/y)) {
        finish();
        if (inBrackets && !inPattern) return;
        inPattern = false;
      } else if (!inPattern && this.#takes(/\(\(/y)) this.#arithmetic("(", ")", 2);
      else if (this.#takes(/\(/y)) {
        finish();
        if (!inPattern) this.#commands(true);
      } else if (this.#takes(/<<<[ \t]*/y)) input.push(this.#word());
      else if (this.#sees(/\d*<</y)) this.#delimiter(words);
      else if (this.#takes(/(\d*[<>][<>&|]?|&>>?)(?!\()[ \t]*/y)) this.#word();
      else if (this.#takes(/;;&?|;&/y)) {
        finish();
        inPattern = true;
      } else if (this.#takes(/[;&|]/y)) finish();
      else {
        const word = this.#word();
        if (words.length > 0 || inPattern || !PREFIX.test(word.text)) words.push(word);
        if (words.length === 1 && word.text === "[[") judgeTest(this.#list(/\]\]/y));
        const opensCase = words.length === 3 && words[0]?.text === "case";
        if (opensCase || (words.length === 1 && word.text === "esac")) [words, inPattern] = [[], opensCase];
      }
    }
    finish();
  }

  /** The words of an array, a pattern or a `[[ ]]`. */
  #list(end: RegExp): Word[] {
    const words: Word[] = [];
    while (this.#more && !this.#takes(end)) {
      if (!this.#gap() && !this.#takes(/[\n;&|()]|[<>](?!\()/y)) words.push(this.#word());
    }
    return words;
  }

  #word(): Word {
    const start = this.#at;
    const spots: Spot[] = [];
    while (this.#more) {
      if (this.#takes(/[<>]\(/y)) this.#commands(true);
      else if (this.#at > start && this.#takes(/(?<=[=?*+@!])\(/y)) this.#list(/\)/y);
      else if (this.#sees(/[ \t\n;&|<>()]/y)) break;
      else this.#unquoted(spots);
    }
    const text = this.#text.slice(start, this.#at);
    // Bash makes `{1..9}` into words before it reads variables.
    if (/(?<!\$)\{(\0\.\.[\w\0.]+|\w+\.\.[\w.]*\0[\w.]*)\}/.test(text)) {
      for (const spot of spots) if (spot.quoting === "none") spot.quoting = "inline";
    }
    return { text, spots };
  }

  #unquoted(spots: Spot[]): void {
    const quote = this.#sees(/\$?['"]/y);
    if (quote === undefined) {
      this.#expansion(spots, "none");
      return;
    }
    this.#at += quote.length;
    if (quote.endsWith("'")) this.#literal(spots, quote === "'" ? "single" : "ansi", /'/y);
    else while (this.#more && this.#text[this.#at] !== '"') this.#expansion(spots, "double");
    this.#at++;
  }

  #backslash(beforeHole: string): boolean {
    if (this.#text[this.#at] !== "\\") return false;
    if (this.#text[this.#at + 1] === HOLE) this.edits.set(this.#at++, beforeHole);
    else this.#at += 2;
    return true;
  }

  /** One character, or all of the expansion that it starts. */
  #expansion(spots: Spot[], quoting: Quoting): void {
    if (this.#backslash(quoting === "none" ? "" : "\\\\")) return;
    if (this.#text[this.#at] === HOLE) this.#hole(spots, { quoting });
    else if (this.#sees(/\$\0/y)) this.edits.set(this.#at++, "\\$");
    else if (this.#takes(/\$\(\(/y)) this.#arithmetic("(", ")", 2);
    else if (this.#takes(/\$\[/y)) this.#arithmetic("[", "]", 1);
    else if (this.#takes(/\$\(/y)) this.#commands(true);
    else if (this.#takes(/\$\{/y)) this.#parameter(spots, quoting !== "none");
    else if (this.#takes(/`/y)) this.#backquotes();
    else if (!this.#takes(/\$\$/y)) this.#at++;
  }

  #arithmetic(open: string, close: string, depth: number, use: Spot["use"] = "arithmetic"): void {
    const spots: Spot[] = [];
    for (let left = depth; left > 0 && this.#more; ) {
      const character = this.#text[this.#at];
      left += character === open ? 1 : character === close ? -1 : 0;
      this.#expansion(spots, "inline");
    }
    for (const spot of spots) spot.use = use;
  }

  /** After `${`. */
  #parameter(spots: Spot[], quoted: boolean): void {
    this.#takes(/[#!]?([\w\0]+|[@*#?$!-])?/y);
    if (this.#takes(/\[/y)) this.#arithmetic("[", "]", 1, "syntax");
    if (this.#takes(/:(?![-=?+])/y)) {
      this.#arithmetic("{", "}", 1);
      return;
    }
    // Within double quotes, the single quotes of a default value are ordinary characters.
    const keepsQuotes = quoted && this.#sees(/:?[-=?+]/y) !== undefined;
    while (this.#more && !this.#takes(/\}/y)) {
      if (!(keepsQuotes && this.#takes(/'/y))) this.#unquoted(spots);
    }
  }

  /** Backslashes are read twice in backquotes, so there we leave each value as `inline`. */
  #backquotes(): void {
    const inside = this.#sees(/(\\.|[^\\`])*/sy) ?? "";
    this.#within(this.#at + inside.length, () => /\\|<<|\$\0/.test(inside) || this.#commands(false));
    this.#at++;
  }

  #delimiter(command: Word[]): void {
    const stripsTabs = this.#sees(/\d*<<-/y) !== undefined;
    this.#takes(/\d*<<-?[ \t]*/y);
    const from = this.#at;
    if (this.#word().text.includes(HOLE)) throw new TemplateError("a value cannot be a heredoc's delimiter.");
    this.#heredocs.push({ from, to: this.#at, stripsTabs, command });
  }

  #heredoc({ from, to, stripsTabs, command }: Heredoc): void {
    const written = this.#source.slice(from, to);
    const delimiter = written.replace(/['"\\]/g, "");
    const start = this.#at;
    let line = "";
    for (; this.#more; this.#at += line.length + 1) {
      line = this.#sees(/[^\n]*/y) ?? "";
      if ((stripsTabs ? line.replace(/^\t+/, "") : line) === delimiter) break;
    }
    const end = Math.min(this.#at, this.#text.length);
    const spots: Spot[] = [];
    this.#at = start;
    if (written !== delimiter && this.#text.slice(start, end).includes(HOLE)) {
      // A quoted heredoc reads no variables, so it becomes an unquoted one with the same text.
      this.#replace(from, to, END_OF_HEREDOC);
      if (end < this.#text.length) this.#replace(end, end + line.length, END_OF_HEREDOC);
      for (const { 0: found, index } of this.#text.slice(start, end).matchAll(/[\\$`]/g)) {
        this.edits.set(start + index, `\\${found}`);
      }
    }
    this.#within(end, () => {
      if (written !== delimiter) this.#literal(spots, "heredoc", /$/y);
      while (this.#more) this.#expansion(spots, "heredoc");
    });
    this.#takes(/[^\n]*\n?/y);
    judgeCommand(command, [{ text: "", spots }]);
  }

  #replace(from: number, to: number, text: string): void {
    for (let at = from; at < to; at++) this.edits.set(at, at === from ? text : "");
  }
}
