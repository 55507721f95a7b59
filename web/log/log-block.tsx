import Anser from "anser";
import { type CSSProperties, memo, type ReactNode } from "react";
import { type Block, coloursAfter, linesOf } from "./log-text.ts";

type Piece = Partial<Anser.AnserJsonEntry> & { content: string };

function styleOf({ fg, bg, decorations = [] }: Piece): CSSProperties {
  // The hue is the log's; the lightness is ours, so that any colour can be read in both themes.
  const shade = (lightness: number): string => `oklch(from rgb(${fg}) ${lightness} min(c, 0.17) h)`;
  return {
    color: fg ? `light-dark(${shade(0.46)}, ${shade(0.78)})` : decorations.includes("dim") ? "var(--muted)" : undefined,
    background: bg ? `rgba(${bg}, 0.16)` : undefined,
    fontWeight: decorations.includes("bold") ? 700 : undefined,
    fontStyle: decorations.includes("italic") ? "italic" : undefined,
    textDecoration: decorations.includes("underline") ? "underline" : undefined,
  };
}

interface Props {
  block: Block;
  pattern: RegExp | null;
  /** Which of this block's matches is the current one. */
  current: number | undefined;
}

export const LogBlock = memo(function LogBlock({ block, pattern, current }: Props): ReactNode {
  let colours = block.colours;
  let matchesBefore = 0;
  const lines = linesOf(block.text).map((line, at) => {
    const coded = colours + line;
    colours = coloursAfter(colours, line);
    const pieces: Piece[] = coded.includes("\x1b")
      ? Anser.ansiToJson(coded, { remove_empty: true })
      : [{ content: line }];
    const matches = pattern
      ? [
          ...pieces
            .map(({ content }) => content)
            .join("")
            .matchAll(pattern),
        ]
      : [];
    let offset = 0;
    const spans = pieces.map((piece) => {
      const start = offset;
      offset += piece.content.length;
      return (
        <span key={start} style={styleOf(piece)}>
          {marked(piece.content, start, matches, current === undefined ? -1 : current - matchesBefore)}
        </span>
      );
    });
    matchesBefore += matches.length;
    const number = block.firstLine + at;
    return (
      <div key={number} data-line={at === 0 && block.continues ? "" : number}>
        {spans}
      </div>
    );
  });
  return <div>{lines}</div>;
});

/** A piece that begins at `start` of its line, with its share of the line's matches marked. */
function marked(text: string, start: number, matches: RegExpExecArray[], current: number): ReactNode[] {
  const parts: ReactNode[] = [];
  let done = 0;
  for (const [nth, match] of matches.entries()) {
    const [from, to] = [Math.max(0, match.index - start), match.index + match[0].length - start];
    if (to <= 0 || from >= text.length) continue;
    parts.push(
      text.slice(done, from),
      <mark key={nth} aria-current={nth === current || undefined}>
        {text.slice(from, to)}
      </mark>,
    );
    done = to;
  }
  return [...parts, text.slice(done)];
}
