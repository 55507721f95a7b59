import { parseTemplate } from "./parse.ts";
import { renderPieces } from "./statements.ts";
import type { Piece } from "./text.ts";
import { type Call, globalsOf } from "./variables.ts";

/** Renders the templates of one try. */
export function evaluatorOf(call: Call): (template: string) => Promise<Piece[]> {
  const globals = globalsOf(call);
  return (template) => renderPieces(parseTemplate(template), globals);
}
