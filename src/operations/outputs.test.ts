import { expect, test } from "vitest";
import { plainJson } from "./outputs.ts";

test("no part of an output is lost in its JSON", () => {
  const bytes = Uint8Array.of(1, 2, 3);
  expect(plainJson([bytes, bytes.buffer, Buffer.from(bytes)])).toEqual(["AQID", "AQID", "AQID"]);
  expect(plainJson({ mean: Number.NaN, most: Infinity, id: 1n })).toEqual({ mean: "NaN", most: "Infinity", id: "1" });
  expect(plainJson([new Map([["a", 1]]), new Map([[1, new Set([2])]])])).toEqual([{ a: 1 }, [[1, [2]]]]);
});
