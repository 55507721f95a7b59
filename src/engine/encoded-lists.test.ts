import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeValue } from "../model/values.ts";
import { partsOf, pickEncoded } from "./encoded-lists.ts";

const key = fc.oneof(fc.constantFrom("$", "v", "0", '"', "\\", "a,b:[{"), fc.string());
const value = fc.anything({ key, withDate: true, withMap: true, withBigInt: true, maxDepth: 3 });
const seeded = { seed: 1, numRuns: 300 };

test("the parts of a list are its items, each as it would be encoded", () => {
  const holds = (list: unknown[]) => expect([...partsOf(encodeValue(list))]).toEqual(list.map((v) => encodeValue(v)));
  fc.assert(
    fc.property(fc.array(fc.oneof(key, value)), (list) => void holds(list)),
    seeded,
  );
});

test("a picked field is as it would be encoded", () => {
  fc.assert(
    fc.property(fc.dictionary(key, value), key, value, (others, name, field) => {
      expect(pickEncoded(encodeValue([0, { ...others, [name]: field }]), ["1", name])).toBe(encodeValue(field));
    }),
    seeded,
  );
});

test.each([{}, [], "v", null, new Set([1])])("%o has no such field", (whole) => {
  expect(pickEncoded(encodeValue(whole), ["v"])).toBeUndefined();
});
