import { z } from "zod";
import type { JsonObject } from "../../model/spec.ts";

export const text = z.string();
export const maybeText = z.string().nullable();
export const maybeInt = z.int().nullable();
export const time = z.string().meta({ format: "date-time" });
export const maybeTime = time.nullable();
/** Only parsed JSON reaches it, so its values need no walk. */
export const jsonObject = z.record(z.string(), z.unknown()) as unknown as z.ZodType<JsonObject, JsonObject>;

/** Airflow's form of a list: one page under `name`, beside the count of all. */
export function collection<Name extends string, Item extends z.ZodType>(
  name: Name,
  item: Item,
): z.ZodObject<Record<Name, z.ZodArray<Item>> & { total_entries: z.ZodInt }> {
  const items = { [name]: z.array(item) } as Record<Name, z.ZodArray<Item>>;
  return z.object({ ...items, total_entries: z.int() }) as z.ZodObject<typeof items & { total_entries: z.ZodInt }>;
}
