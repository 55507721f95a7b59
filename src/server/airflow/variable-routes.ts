import { z } from "zod";
import { UserError } from "../../model/errors.ts";
import type { VariableRecord } from "../../model/records.ts";
import type { Json } from "../../model/spec.ts";
import { isSensitiveName, MASK } from "../../model/text/secret-masker.ts";
import type { Context } from "../../operations/context.ts";
import { maskFields, unmaskFields } from "../../operations/masking.ts";
import { type OnExisting, variables } from "../../operations/secrets.ts";
import { matches, pageOf, paging, pattern } from "../listing.ts";
import { route } from "../route.ts";
import { collection, text } from "../schemas/fields.ts";
import { variableReply } from "../schemas/resources.ts";
import { bulkRoute } from "./bulk.ts";
import { chosenFields, updateMask } from "./update-mask.ts";

const variable = z.strictObject({
  key: text,
  value: z
    .unknown()
    .refine((value) => value !== undefined, "A variable needs a value")
    .describe("Text, or any JSON, which is stored as text"),
  description: text.nullish(),
});
type Sent = Pick<z.output<typeof variable>, "key"> & Partial<z.output<typeof variable>>;

function parsed(value: string): Json {
  try {
    return /^\s*[{[]/.test(value) ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** Text in which `change` finds nothing to do stays as it was written. */
function rewritten(value: string, change: (json: Json) => Json): string {
  const json = parsed(value);
  const changed = JSON.stringify(change(json));
  return changed === JSON.stringify(json) ? value : changed;
}

function shownValue({ key, value }: VariableRecord): string {
  return isSensitiveName(key) ? MASK : rewritten(value, maskFields);
}

function variableForm(record: VariableRecord): z.output<typeof variableReply> {
  return { key: record.key, value: shownValue(record), description: record.description, is_encrypted: true };
}

function recordOf({ key, value, description }: Sent, stored: VariableRecord | undefined): VariableRecord {
  const sent = typeof value === "string" ? value : JSON.stringify(value ?? null);
  if (stored === undefined) return { key, value: sent, description: description ?? null };
  const kept = value === undefined || sent === shownValue(stored) || sent === MASK;
  return {
    key,
    value: kept ? stored.value : rewritten(sent, (json) => unmaskFields(json, parsed(stored.value))),
    description: description === undefined ? stored.description : description,
  };
}

async function save(context: Context, sent: Sent[], onExisting: OnExisting = "overwrite"): Promise<void> {
  const records = sent.map(async (one) => recordOf(one, await context.store.variables.get(one.key)));
  await variables.put(context, await Promise.all(records), onExisting);
}

export const variableRoutes = [
  route(
    "GET /api/v2/variables",
    {
      role: "Op",
      summary: "List variables",
      query: z.object({ ...paging("id"), variable_key_pattern: pattern }),
      reply: collection("variables", variableReply),
    },
    async ({ context, query }) => {
      const found = (await variables.list(context)).filter(({ key }) => matches(key, query.variable_key_pattern));
      const page = pageOf(found, query, {
        id: ({ key }) => key,
        key: ({ key }) => key,
        description: ({ description }) => description,
      });
      return { variables: page.map(variableForm), total_entries: found.length };
    },
  ),
  route(
    "POST /api/v2/variables",
    { role: "Op", summary: "Create a variable", status: 201, body: variable, reply: variableReply },
    async ({ context, body }) => {
      await save(context, [body], "fail");
      return variableForm(await variables.find(context, body.key));
    },
  ),
  bulkRoute({
    noun: "variable",
    entity: variable,
    nameOf: ({ key }) => key,
    names: async (context) => (await variables.list(context)).map(({ key }) => key),
    save,
    remove: (context, key) => variables.remove(context, key),
  }),
  route(
    "GET /api/v2/variables/{variable_key}",
    { role: "Op", summary: "Get a variable", reply: variableReply },
    async ({ context, params }) => variableForm(await variables.find(context, params.variable_key)),
  ),
  route(
    "PATCH /api/v2/variables/{variable_key}",
    {
      role: "Op",
      summary: "Change a variable",
      query: z.object(updateMask(variable.keyof().options)),
      body: variable,
      reply: variableReply,
    },
    async ({ context, params, query, body }) => {
      const { key } = await variables.find(context, params.variable_key);
      if (body.key !== key)
        throw new UserError("The key in the body differs from that in the path. A variable cannot be renamed.");
      await save(context, [{ ...chosenFields(body, query), key }]);
      return variableForm(await variables.find(context, key));
    },
  ),
  route(
    "DELETE /api/v2/variables/{variable_key}",
    { role: "Op", summary: "Delete a variable", status: 204 },
    async ({ context, params }) => {
      await variables.remove(context, params.variable_key);
      return null;
    },
  ),
];
