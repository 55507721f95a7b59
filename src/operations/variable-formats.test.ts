import { expect, test } from "vitest";
import { parseJsonObject } from "./json-input.ts";
import { exportedVariables, importedVariables } from "./variable-formats.ts";

test.each([
  "",
  "text",
  '"quoted"',
  "007",
  "1.0",
  "12",
  "null",
  "12345678901234567890",
  "1e+30",
  '{ "a": 1 }',
  '{"value":1}',
])("the value %s survives an export and an import", (value) => {
  const records = [null, "why"].map((description, index) => ({ key: `k${index}`, value, description }));
  expect(importedVariables(parseJsonObject(JSON.stringify(exportedVariables(records)), "file"))).toEqual(records);
});

test("an object with a field named value, among others, is kept whole", () => {
  expect(importedVariables({ limit: { value: 3, unit: "GB" } })[0]?.value).toBe('{"value":3,"unit":"GB"}');
});
