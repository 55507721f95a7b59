import fc from "fast-check";
import { expect, test } from "vitest";
import { append, countMatches, FIRST_BLOCK, linesOf, searchPattern } from "./log-text.ts";

const read = (...pages: string[]) => pages.reduce(append, [FIRST_BLOCK]);
const shown = (...pages: string[]) => read(...pages).flatMap(({ text }) => linesOf(text));

test("blocks stay small, and keep all the text and its line numbers, wherever the pages end", () => {
  const piece = fc.constantFrom("\n", "word ", "😀".repeat(9001), "x".repeat(40_001), "line\n".repeat(130));
  const page = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(fc.array(page, { maxLength: 4 }), (pages) => {
      let before = "";
      for (const { text, firstLine, continues } of read(...pages)) {
        expect(text.length).toBeLessThanOrEqual(16_384);
        expect(linesOf(text).length).toBeLessThanOrEqual(100);
        expect(text.isWellFormed()).toBe(true);
        expect([firstLine, continues]).toEqual([before.split("\n").length, before !== "" && !before.endsWith("\n")]);
        before += text;
      }
      expect(before).toBe(pages.join(""));
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("CRLF ends a line, and a progress bar shows its last state, even across pages", () => {
  expect(shown("one\r", "\ntwo\r\n")).toEqual(["one", "two"]);
  expect(shown("10%\r", "20%\r30%", "\r99%\r\ndone\n")).toEqual(["99%", "done"]);
  expect(read("a bar\r".repeat(100_000))).toHaveLength(1);
});

test("a colour carries into the next block until it is reset", () => {
  const lines = "line\n".repeat(100);
  expect(read(`\x1b[31m${lines}`, `${lines}\x1b[0m`, lines).map(({ colours }) => colours)).toEqual([
    "",
    "\x1b[31m",
    "\x1b[31m",
    "",
  ]);
});

test("codes other than colours are dropped, and a search sees through all of them", () => {
  const text = "\x1b[2K\x1b]0;title\x07a.\x1b[1mB (c)\x1b[0m\naxb (c)\n";
  expect(shown(text)).toEqual(["a.\x1b[1mB (c)\x1b[0m", "axb (c)"]);
  expect(countMatches(read(text)[0]!, searchPattern("A.b (C)"))).toBe(1);
});
