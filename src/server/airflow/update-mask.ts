import { z } from "zod";

/** The parameter that picks which of a body's `fields` count. Clients repeat it, or join its names with commas. */
export function updateMask(fields: string[]): { update_mask: z.ZodType<string[] | undefined> } {
  const names = z.array(z.string()).transform((given) => given.flatMap((part) => part.split(",")));
  return { update_mask: names.pipe(z.array(z.enum(fields))).optional() };
}

export function chosenFields<Body extends object>(
  body: Body,
  { update_mask }: { update_mask?: string[] },
): Partial<Body> {
  return Object.fromEntries(
    Object.entries(body).filter(([name]) => update_mask?.includes(name) ?? true),
  ) as Partial<Body>;
}
