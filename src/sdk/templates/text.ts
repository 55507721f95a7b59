import { TemplateError } from "./objects.ts";

/** Something that a template printed, and that its author did not write. It must never be read as code. */
export interface Value {
  value: unknown;
  /** As Python prints it. */
  text: string;
  /** The filter that has already encoded it. `value` is then what the filter was given. */
  encoded?: "json" | "url";
  /** It is a variable, a constant of the DAG or part of a connection, which no run can choose. */
  configured?: boolean;
  /** The author has said that it names a column or a table. */
  identifier?: boolean;
}

/** A string is the author's own text. */
export type Piece = string | Value;

const MAX_LENGTH = 64 * 1024 * 1024;

export function checkLength(length: number): void {
  if (length > MAX_LENGTH) throw new TemplateError(`it renders to more than ${MAX_LENGTH} characters.`);
}

export function textOf(pieces: readonly Piece[]): string {
  return pieces.map((piece) => (typeof piece === "string" ? piece : piece.text)).join("");
}

/**
 * A string that remembers which parts its author wrote. A bare JavaScript string is always data,
 * so an operation that forgets the difference errs on the safe side.
 */
export class Text {
  readonly pieces: readonly Piece[];
  /** Made by `~` or `+`, so it is printed as one value. */
  readonly glued: boolean;

  constructor(pieces: readonly Piece[], glued = false) {
    this.pieces = pieces;
    this.glued = glued;
  }
}

/** Whether the author put quotes around a value, as in `"name = '" ~ name ~ "'"`, and so is writing code. */
function quotesAValue(pieces: readonly Piece[]): boolean {
  return ["'", '"'].some((quote) => {
    let open = false;
    let around = false;
    for (const piece of pieces) {
      if (typeof piece !== "string") around ||= open;
      else if (piece.split(quote).length % 2 === 0) open = !open;
    }
    return around && !open;
  });
}

/** What `{{ text }}` adds to the output. */
export function printedPieces(text: Text): readonly Piece[] {
  const { pieces } = text;
  if (!text.glued || pieces.every((piece) => typeof piece === "string") || quotesAValue(pieces)) return pieces;
  return [{ value: text, text: textOf(pieces) }];
}

/** Takes glued values apart again, for a place where the author's part has a meaning: a URL. */
export function unglued(pieces: readonly Piece[]): Piece[] {
  return pieces.flatMap((piece) =>
    typeof piece !== "string" && piece.value instanceof Text ? unglued(piece.value.pieces) : [piece],
  );
}

/** The same pieces with no two strings in a row and no empty one, so that a scanner sees whole tokens. */
export function merged(pieces: readonly Piece[]): Piece[] {
  const result: Piece[] = [];
  for (const piece of pieces) {
    if (typeof piece === "string" && typeof result.at(-1) === "string") result[result.length - 1] += piece;
    else if (piece !== "") result.push(piece);
  }
  return result;
}

/** The error for a value that has no safe form where it stands. */
export function refusal(value: Value, reason: string): TemplateError {
  // Shown whole or not at all: a secret that is cut short or escaped would slip past the masking.
  const shown = value.text.length > 200 || /\p{Cc}/u.test(value.text) ? "a value" : `the value "${value.text}"`;
  return new TemplateError(`${shown} ${reason}`);
}
