import { expect, test } from "vitest";
import { parseJsonObject } from "./json-input.ts";

test.each([
  [" \n", "JSON: it is empty."],
  ['{"a": 1', "line 1, column 8: it ends too soon"],
  ['{\n  "a": 1,\n}', "line 3, column 1: a comma is left over"],
  ['{\n  "a": [1.5e3, "\\u00e9", true],\n  "b": NaN\n}', "line 3, column 8: the only bare words"],
  ["{'a': 1}", "line 1, column 2: text needs straight double quotes"],
  ["{region:eu}", "line 1, column 2: names and text need double quotes"],
  ['// ours\n{"a": 1}', "line 1, column 1: JSON has no comments"],
  ["[1]", "must be a JSON object"],
  ['{"a": {"id": 12345678901234567890}}', 'at "id" that is too large'],
])("refuses %j", (text, message) => {
  expect(() => parseJsonObject(text, "It")).toThrow(message);
});
