import { expect, test } from "vitest";
import { z } from "zod";
import { confOf, paramsOf } from "./params.ts";

const schema = z.object({
  region: z.enum(["eu", "us"]).default("eu"),
  limit: z.int().default(100),
  dryRun: z.boolean().default(false),
  prefix: z.string().default("raw"),
  day: z.iso.date().optional(),
  shops: z.array(z.string()).default(["north"]),
  ticket: z.string(),
});
const params = paramsOf(z.toJSONSchema(schema, { io: "input" }) as any);

function filled(changes: Record<string, string>): FormData {
  const form = new FormData();
  for (const { name, initial } of params) form.set(`param ${name}`, changes[name] ?? initial);
  return form;
}

test("each param gets the control that fits it", () => {
  expect(params.map(({ kind }) => kind)).toEqual(["choice", "integer", "boolean", "text", "date", "json", "text"]);
  expect(params.filter(({ required }) => required).map(({ name }) => name)).toEqual(["ticket"]);
});

test("a form left at its defaults gives no conf, so the run is its interval's own", () => {
  expect(confOf(params, filled({}))).toBeUndefined();
});

test("values arrive with their types, and text stays text", () => {
  const typed = { region: '"us"', limit: "007", dryRun: "true", prefix: "", shops: '["web"]', ticket: "0123" };
  expect(confOf(params, filled(typed))).toEqual({
    region: "us",
    limit: 7,
    dryRun: true,
    prefix: "",
    shops: ["web"],
    ticket: "0123",
  });
});

test("what is not JSON is refused by name", () => {
  expect(() => confOf(params, filled({ shops: "[web]" }))).toThrow(/^shops is not JSON/);
  const form = new FormData();
  form.set("conf", "[1]");
  expect(() => confOf([], form)).toThrow("Conf must be a JSON object");
});
