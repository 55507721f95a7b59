import { TemplateError } from "../templates/objects.ts";
import { type Piece, refusal, type Value } from "../templates/text.ts";

/** Stands for a value in the text that a scanner reads. Neither a script nor a statement can hold it. */
export const HOLE = "\0";

/** The author's text with a hole for each value, and the values in order. */
export function withHoles(pieces: readonly Piece[]): { text: string; values: Value[] } {
  const values: Value[] = [];
  const parts = pieces.map((piece) => {
    if (typeof piece === "string") {
      if (piece.includes(HOLE)) throw new TemplateError("it has a NUL character. Is its file saved as UTF-16?");
      return piece;
    }
    if (piece.text.includes(HOLE)) throw refusal(piece, "has a NUL character, which cannot be passed on as text.");
    values.push(piece);
    return HOLE;
  });
  return { text: parts.join(""), values };
}
