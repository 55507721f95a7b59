import { z } from "zod";
import { isUserError, UserError } from "../../model/errors.ts";
import type { Context } from "../../operations/context.ts";
import { STATUS_OF } from "../http-error.ts";
import { type Route, route } from "../route.ts";
import { text } from "../schemas/fields.ts";

/** A resource that is known by a name. */
interface Named<Entity> {
  noun: string;
  entity: z.ZodType<Entity>;
  nameOf(entity: Entity): string;
  names(context: Context): Promise<string[]>;
  /** Makes or updates them, all or none. */
  save(context: Context, entities: Entity[]): Promise<void>;
  remove(context: Context, name: string): Promise<void>;
}

const outcome = z.object({ success: z.array(text), errors: z.array(z.object({ error: text, status_code: z.int() })) });
const reply = z.object({ create: outcome.nullable(), update: outcome.nullable(), delete: outcome.nullable() });
const failOrSkip = z.enum(["fail", "skip"]).default("fail");

/** Airflow's bulk edit. An action that is refused changes nothing, and the others go ahead. */
export function bulkRoute<Entity>({ noun, entity, nameOf, names, save, remove }: Named<Entity>): Route {
  const entities = z.array(entity);
  const action = z.discriminatedUnion("action", [
    z.strictObject({
      action: z.literal("create"),
      entities,
      action_on_existence: z.enum(["fail", "skip", "overwrite"]).default("fail"),
    }),
    z.strictObject({ action: z.literal("update"), entities, action_on_non_existence: failOrSkip }),
    z.strictObject({ action: z.literal("delete"), entities: z.array(text), action_on_non_existence: failOrSkip }),
  ]);

  async function apply(context: Context, step: z.output<typeof action>, done: string[]): Promise<void> {
    const existing = new Set(await names(context));
    const creates = step.action === "create";
    const onMisfit = step.action === "create" ? step.action_on_existence : step.action_on_non_existence;
    const fits = (name: string): boolean => onMisfit === "overwrite" || existing.has(name) !== creates;
    const all = step.action === "delete" ? step.entities : step.entities.map(nameOf);
    const misfits = all.filter((name) => !fits(name)).map((name) => JSON.stringify(name));
    if (onMisfit === "fail" && misfits.length > 0) {
      throw new UserError(
        `There is ${creates ? "already a" : "no"} ${noun} ${misfits.join(", ")}.`,
        creates ? "conflict" : "not_found",
      );
    }
    if (step.action !== "delete")
      await save(
        context,
        step.entities.filter((one) => fits(nameOf(one))),
      );
    for (const name of new Set(all.filter(fits))) {
      if (step.action === "delete") await remove(context, name);
      done.push(name);
    }
  }

  const body = z.strictObject({ actions: z.array(action).max(100) });
  return route(
    `PATCH /api/v2/${noun}s`,
    { role: "Op", summary: `Create, update and delete ${noun}s in bulk`, body, reply },
    async ({ context, body }) => {
      const outcomes: z.output<typeof reply> = { create: null, update: null, delete: null };
      for (const step of body.actions) {
        const own = outcomes[step.action] ?? { success: [], errors: [] };
        outcomes[step.action] = own;
        await apply(context, step, own.success).catch((error) => {
          if (!isUserError(error)) throw error;
          own.errors.push({ error: error.message, status_code: STATUS_OF[error.code] });
        });
      }
      return outcomes;
    },
  );
}
