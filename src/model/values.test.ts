import { isDeepStrictEqual } from "node:util";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeValue, encodeList, encodeValue, pickPath } from "./values.ts";

const roundTrip = (value) => decodeValue(encodeValue(value));
const nested = (depth, wrap) => Array.from({ length: depth }).reduce(wrap, 1);

const anyValue = fc.anything({
  key: fc.oneof(fc.string(), fc.constantFrom("$", "v", "__proto__", "constructor", "toJSON", "0")),
  values: [
    fc.boolean(),
    fc.double(),
    fc.string({ unit: "binary" }),
    fc.constantFrom(null, undefined, -0, "Date", '{"$":"undefined"}', "\ud800"),
    fc.date({ noInvalidDate: true }),
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    fc.uint8Array().map((bytes) => bytes.buffer),
    fc.bigInt64Array(),
  ],
  withBigInt: true,
  withMap: true,
  withSet: true,
  withTypedArray: true,
  maxDepth: 3,
});

test("any value arrives as it left, and is left as it was", () => {
  fc.assert(
    fc.property(fc.clone(anyValue, 2), ([value, twin]) => {
      return isDeepStrictEqual(roundTrip(value), twin) && isDeepStrictEqual(value, twin);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("plain data is stored as plain JSON", () => {
  expect(encodeValue({ rows: [1, "a", null, true] })).toBe('{"rows":[1,"a",null,true]}');
});

test("data that looks like a tag stays data", () => {
  expect(roundTrip({ $: "bigint", v: "1" })).toEqual({ $: "bigint", v: "1" });
});

test("a view keeps only its own bytes", () => {
  expect(roundTrip(new Uint16Array([1, 2, 3]).subarray(1))).toEqual(new Uint16Array([2, 3]));
});

test("an invalid Date, a hole, a shared part and a bare object survive", () => {
  const shared = Object.assign(Object.create(null), { a: 1 });
  expect(roundTrip([new Date(Number.NaN), new Array(1), shared, shared])).toEqual([
    new Date(Number.NaN),
    [undefined],
    { a: 1 },
    { a: 1 },
  ]);
});

test("values from another realm survive", () => {
  const value = runInNewContext("({ at: [new Date(5)], seen: new Set([1]) })");
  expect(roundTrip(value)).toEqual({ at: [new Date(5)], seen: new Set([1]) });
});

const loop: any = { inner: {} };
loop.inner.back = loop;
const classNamed = (name) => new ({ [name]: class {} })[name]();

test.each([
  ["output.rows[1].save is a function", { rows: [1, { save() {} }] }],
  ['output["unit price"] is a symbol', { "unit price": Symbol() }],
  ["output[0] is a promise (is an await missing?)", [Promise.resolve()]],
  ["output.order is an instance of Order", { order: classNamed("Order") }],
  ["output is an instance of Map", classNamed("Map")],
  ["output is an instance of Date", classNamed("Date")],
  ["output is an instance of Error", new Error("x")],
  ["output.ids is an iterator", { ids: new Map([[1, 2]]).keys() }],
  ["output is an iterator", (async function* () {})()],
  ["output is an object that inherits from another", Object.create({ region: "eu" })],
  ["output[0][1] is a function", new Map([["key", () => {}]])],
  ["output.inner.back is a reference to an object that contains it", loop],
  ["... is nested more than 500 levels deep", nested(100_000, (next) => ({ next }))],
])("refuses: %s", (message, value) => {
  expect(() => encodeValue(value)).toThrow(message);
});

test("the deepest value allowed reads back", () => {
  const encoded = encodeValue(nested(500, (inner) => ({ $: inner })));
  expect(encodeValue(decodeValue(encoded))).toBe(encoded);
});

test("a refusal gives the path to the bad part, wherever it is", () => {
  const steps = fc.array(fc.oneof(fc.nat(3), fc.constantFrom("rows", "$", "v")), { maxLength: 6 });
  fc.assert(
    fc.property(steps, (path) => {
      const value = path.reduceRight<unknown>(
        (inner, step) => (typeof step === "number" ? [...Array(step).fill(0n), inner] : { [step]: inner }),
        () => {},
      );
      const shown = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`)).join("");
      expect(() => encodeValue(value, "conf")).toThrow(`conf${shown} is a function`);
    }),
    { seed: 2 },
  );
});

test("a list keeps the places of missing values", () => {
  expect(decodeValue(encodeList([encodeValue(1n), undefined, encodeValue("a")]))).toEqual([1n, undefined, "a"]);
  expect(decodeValue(undefined)).toBeUndefined();
});

test("a picked path gives its field, or undefined", () => {
  expect(pickPath({ a: { b: 1 } }, ["a", "b"])).toBe(1);
  expect(pickPath({ a: null }, ["a", "b", "c"])).toBeUndefined();
});
