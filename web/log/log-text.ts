const BLOCK_LINES = 100;
const BLOCK_CHARS = 16_384;

/* biome-ignore-start lint/suspicious/noControlCharactersInRegex: these match terminal codes */
const COLOUR = /\x1b\[[\d;:]*m/g;
const RESET = /^\x1b\[0*m$/;
/** Cursor moves, titles and links: every code but a colour. */
const OTHER_CODE = /\x1b(?:\[(?![\d;:]*m)[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\([A-Z])/g;
/* biome-ignore-end lint/suspicious/noControlCharactersInRegex: these match terminal codes */

/** A piece of a log that is cheap to draw and to search. It ends with a line, unless the line is longer than a block. */
export interface Block {
  text: string;
  firstLine: number;
  /** It starts within a line. */
  continues: boolean;
  /** The colour codes that are in force at its start. */
  colours: string;
}

export const FIRST_BLOCK: Block = { text: "", firstLine: 1, continues: false, colours: "" };

/** The codes in force after `text`. */
export function coloursAfter(before: string, text: string): string {
  if (!text.includes("\x1b")) return before;
  const codes = (before + text).match(COLOUR) ?? [];
  return codes.slice(Math.max(codes.findLastIndex((code) => RESET.test(code)) + 1, codes.length - 8)).join("");
}

/** As a terminal would leave it: a progress bar that redraws its line shows only its last state. */
function overwritten(text: string): string {
  if (!text.includes("\r")) return text;
  const lastState = (line: string): string => line.split("\r").findLast(Boolean) ?? "";
  // What follows a return at the very end is not known yet.
  return text.split("\n").map(lastState).join("\n") + (text.endsWith("\r") ? "\r" : "");
}

/** The blocks with more text at their end. The last block is always the one that is still being filled. */
export function append(blocks: readonly Block[], more: string): Block[] {
  const all = blocks.slice(0, -1);
  let block = blocks.at(-1) ?? FIRST_BLOCK;
  let rest = overwritten(block.text + more);
  for (;;) {
    const most = rest.slice(0, BLOCK_CHARS);
    let [end, lines] = [0, 0];
    for (let at = most.indexOf("\n"); at >= 0 && lines < BLOCK_LINES; at = most.indexOf("\n", end)) {
      end = at + 1;
      lines++;
    }
    if (lines < BLOCK_LINES && rest.length <= BLOCK_CHARS) break;
    const text = lines > 0 ? most.slice(0, end) : most.replace(/[\ud800-\udbff]$/, "");
    all.push({ ...block, text });
    rest = rest.slice(text.length);
    block = {
      text: "",
      firstLine: block.firstLine + lines,
      continues: lines === 0,
      colours: coloursAfter(block.colours, text),
    };
  }
  all.push({ ...block, text: rest });
  return all;
}

export function linesOf(text: string): string[] {
  const lines = text.replace(OTHER_CODE, "").replace(/\r$/, "").split("\n");
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

/** Finds the text as it is typed, in either case. */
export const searchPattern = (text: string): RegExp => new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");

export function countMatches({ text }: Block, pattern: RegExp): number {
  const plain = text.includes("\x1b") ? text.replace(OTHER_CODE, "").replace(COLOUR, "") : text;
  return plain.match(pattern)?.length ?? 0;
}
