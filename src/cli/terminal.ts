import { stripVTControlCharacters } from "node:util";

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, magenta: 35, cyan: 36 };
export type Style = keyof typeof STYLES;
/** Text, with or without a style. Styles are the only escapes that reach the terminal. */
export type Span = string | [Style | undefined, string];

type Stream = NodeJS.WriteStream;

/** Controls but tab and newline, and the marks that reorder text. */
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

const readerGone = new AbortController();
/** Aborts when nothing reads standard output any more, as after `| head`. */
export const outputClosed = readerGone.signal;

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // Data that could not be written must not pass for a success.
  if (error.code !== "EPIPE") {
    note(["red", "error: "], `The output could not be written: ${error.message}`);
    process.once("exit", () => {
      process.exitCode = 1;
    });
  }
  readerGone.abort();
});
process.stderr.on("error", () => {});

export const unicodeEscape = (character: string): string =>
  `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Text that cannot steer a terminal: escape sequences are dropped, and other controls are spelled out. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replaceAll("\r\n", "\n").replace(UNPRINTABLE, unicodeEscape);
}

export const isInteractive = (stream: Stream): boolean => stream.isTTY === true && process.env.TERM !== "dumb";

function render(stream: Stream, spans: Span[]): string {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  const colours = !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : isInteractive(stream));
  const paint = (span: Span): string => {
    const [style, text] = typeof span === "string" ? [undefined, span] : span;
    return colours && style ? `\x1b[${STYLES[style]}m${printable(text)}\x1b[0m` : printable(text);
  };
  return spans.map(paint).join("");
}

/** A line of data, on standard output. */
export function print(...spans: Span[]): void {
  if (!outputClosed.aborted) process.stdout.write(`${render(process.stdout, spans)}\n`);
}

/** Data that a pipe or a file must get byte for byte. A terminal gets it printable. Resolves once it is taken. */
export function printExactly(data: string | Uint8Array): Promise<void> {
  const shown = process.stdout.isTTY ? printable(Buffer.from(data).toString()) : data;
  return new Promise((resolve) => (outputClosed.aborted ? resolve() : process.stdout.write(shown, () => resolve())));
}

/** Like `printExactly`, for bytes that come in pieces, which may end inside a character. */
export async function printStream(pieces: AsyncIterable<Uint8Array>): Promise<void> {
  const decoder = new TextDecoder();
  for await (const piece of pieces) {
    await printExactly(process.stdout.isTTY ? decoder.decode(piece, { stream: true }) : piece);
  }
}

let liveLines: string[] = [];

function writeAbove(text: string, lines: string[]): void {
  const erase = liveLines.length === 0 ? "" : `\r\x1b[${liveLines.length}A\x1b[J`;
  // Wrapping is off for these lines, so that each takes one row and can be erased again.
  const live = lines.length === 0 ? "" : `\x1b[?7l${lines.join("\n")}\n\x1b[?7h`;
  liveLines = lines;
  process.stderr.write(erase + text + live);
}

/** A line for the person, on standard error. */
export function note(...spans: Span[]): void {
  writeAbove(`${render(process.stderr, spans)}\n`, liveLines);
}

/** Replaces the lines that stay below the notes, on a terminal only. No span may hold a newline. */
export function showLive(lines: Span[][]): void {
  if (!isInteractive(process.stderr)) return;
  const fitting = lines
    .slice(-Math.max(1, (process.stderr.rows || 24) - 1))
    .map((line) => render(process.stderr, line));
  if (fitting.join("\n") !== liveLines.join("\n")) writeAbove("", fitting);
}
