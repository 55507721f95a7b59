import { expect, test } from "vitest";
import { parseExactJson } from "./exact-json.ts";

test("only a whole number that would be rounded becomes a bigint", () => {
  const text = String.raw`{"id": -9007199254740993, "safe": 9007199254740991, "text": "\" 9007199254740993", "f": [0.12345678901234567, 1e20]}`;
  expect(parseExactJson(text)).toStrictEqual({ ...JSON.parse(text), id: -9007199254740993n });
});
