import { z } from "zod";
import { messageOf, UserError } from "../model/errors.ts";
import type { Condition, Search } from "../model/search.ts";
import { parseDate } from "../model/time/dates.ts";

const MOST_ROWS = 1000;

/** A time as Airflow's clients send it. One without an offset is in UTC. */
export const instant = z
  .string()
  .meta({ format: "date-time" })
  .transform((text, check) => {
    try {
      return parseDate(text, "UTC").from;
    } catch (error) {
      check.addIssue({ code: "custom", message: messageOf(error) });
      return z.NEVER;
    }
  });

export const count = z.int().min(0);
export const pattern = z
  .string()
  .max(250)
  .optional()
  .describe("Found anywhere, in any case. `%` and `_` are wildcards");

export function many<Item extends z.ZodType>(item: Item): z.ZodOptional<z.ZodArray<Item>> {
  return z.array(item).optional();
}

export interface Paging {
  limit: number;
  offset: number;
  order_by: string[];
}

export function paging(order: string): { [Key in keyof Paging]: z.ZodType<Paging[Key]> } {
  return {
    limit: count.default(50).describe(`More than ${MOST_ROWS} counts as ${MOST_ROWS}`),
    offset: count.default(0),
    order_by: z.array(z.string()).max(10).default([order]).describe("A `-` before a field sorts downwards"),
  };
}

const BOUNDS = ["gte", "gt", "lte", "lt"] as const;
export type Bounded<Name extends string> = `${Name}_${(typeof BOUNDS)[number]}`;

/** Airflow's four parameters for each of `names`, such as `start_date_gte`. */
export function bounds<Name extends string, Value extends z.ZodType>(
  names: Name[],
  value: Value,
): Record<Bounded<Name>, Value> {
  const entries = names.flatMap((name) => BOUNDS.map((bound) => [`${name}_${bound}`, value]));
  return Object.fromEntries(entries);
}

export function between<Name extends string>(
  query: Partial<Record<Bounded<NoInfer<Name>>, number | null>>,
  name: Name,
  scale = 1,
): Condition {
  const condition: Condition = {};
  for (const bound of BOUNDS) {
    const value: number | null | undefined = query[`${name}_${bound}`];
    if (typeof value === "number") condition[bound] = value * scale;
  }
  return condition;
}

/** `~`, like nothing, stands for all, or for all of `among`. */
export function only(value: string | number | undefined, among?: string[] | null): Condition {
  if (value === undefined || value === "~") return { oneOf: among ?? undefined };
  return { oneOf: among ? among.filter((other) => other === value) : [value] };
}

export function containing(text: string | undefined): Condition {
  return text === undefined || text === "~" ? {} : { like: text };
}

/** As the store matches a `like`. Each part is taken at its first place, so no pattern can backtrack. */
export function matches(name: string, text: string | undefined): boolean {
  let rest = name;
  return (containing(text).like ?? "").split("%").every((part) => {
    const found = new RegExp(part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("_", "."), "is").exec(rest);
    if (found) rest = rest.slice(found.index + found[0].length);
    return found !== null;
  });
}

/** `fields` gives what each name that `order_by` may hold stands for. */
function orderOf<Field>(terms: string[], fields: Record<string, Field>): { field: Field; descending: boolean }[] {
  return terms.map((term) => {
    const name = term.replace(/^-/, "");
    const field = Object.hasOwn(fields, name) ? fields[name] : undefined;
    if (field !== undefined) return { field, descending: name !== term };
    throw new UserError(`Cannot order by ${JSON.stringify(name)}. Choose from ${Object.keys(fields).join(", ")}.`);
  });
}

export function pageRequest<Field extends string>(
  { limit, offset, order_by }: Paging,
  fields: Record<string, Field>,
): Omit<Search<Field>, "where"> {
  return { order: orderOf(order_by, fields), limit: Math.min(limit, MOST_ROWS), offset };
}

type SortKeys<T> = Record<string, (item: T) => string | number | null | undefined>;

export function sorted<T>(items: T[], terms: string[], keys: SortKeys<T>): T[] {
  const order = orderOf(terms, keys);
  return items.toSorted((a, b) => {
    for (const { field, descending } of order) {
      const [left, right] = (descending ? [b, a] : [a, b]).map((item) => field(item) ?? null);
      if (left !== right) return left != null && (right == null || left < right) ? -1 : 1;
    }
    return 0;
  });
}

/** For lists that are short enough to hold whole. */
export function pageOf<T>(items: T[], { limit, offset, order_by }: Paging, keys: SortKeys<T>): T[] {
  return sorted(items, order_by, keys).slice(offset, offset + Math.min(limit, MOST_ROWS));
}

/** Paging as it is spelt in a body. */
export const batchPaging = {
  page_limit: count.default(100),
  page_offset: count.default(0),
  order_by: z.string().nullish(),
};

export function batchPage(
  body: { page_limit: number; page_offset: number; order_by?: string | null },
  order: string,
): Paging {
  return { limit: body.page_limit, offset: body.page_offset, order_by: [body.order_by ?? order] };
}
