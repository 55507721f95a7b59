import { z } from "zod";
import { UserError } from "../../model/errors.ts";
import type { Context } from "../../operations/context.ts";
import { deletePool, findPool, listPools, openSlots, type PoolUsage, setPools } from "../../operations/pools.ts";
import { matches, pageOf, paging, pattern } from "../listing.ts";
import { route } from "../route.ts";
import { collection, text } from "../schemas/fields.ts";
import { poolReply } from "../schemas/resources.ts";
import { bulkRoute } from "./bulk.ts";
import { chosenFields, updateMask } from "./update-mask.ts";

const deferred = z.boolean().describe("No effect: a task that waits holds no slot");
const pool = z.strictObject({
  name: text,
  slots: z.int(),
  description: text.nullish(),
  include_deferred: deferred.default(false),
});
const patch = z.strictObject({
  pool: text.nullish(),
  name: text.nullish(),
  slots: z.int().nullish(),
  description: text.nullish(),
  include_deferred: deferred.nullish(),
});

function poolForm(usage: PoolUsage): z.output<typeof poolReply> {
  const { name, slots, description, running, queued, scheduled } = usage;
  return {
    name,
    slots,
    description,
    include_deferred: false,
    occupied_slots: running + queued,
    running_slots: running,
    queued_slots: queued,
    scheduled_slots: scheduled,
    open_slots: slots === -1 ? -1 : openSlots(usage),
    deferred_slots: 0,
  };
}

async function names({ store }: Context): Promise<string[]> {
  return (await store.pools()).map(({ name }) => name);
}

async function save(context: Context, pools: Omit<z.output<typeof pool>, "include_deferred">[]): Promise<void> {
  const stored = new Map((await context.store.pools()).map(({ name, description }) => [name, description]));
  await setPools(
    context,
    pools.map(({ name, slots, description = stored.get(name) ?? null }) => ({ name, slots, description })),
  );
}

export const poolRoutes = [
  route(
    "GET /api/v2/pools",
    {
      role: "Viewer",
      summary: "List pools",
      query: z.object({ ...paging("id"), pool_name_pattern: pattern }),
      reply: collection("pools", poolReply),
    },
    async ({ context, query }) => {
      const found = (await listPools(context)).filter(({ name }) => matches(name, query.pool_name_pattern));
      const byName = ({ name }: PoolUsage): string => name;
      return {
        pools: pageOf(found, query, { id: byName, name: byName, pool: byName }).map(poolForm),
        total_entries: found.length,
      };
    },
  ),
  route(
    "POST /api/v2/pools",
    { role: "Op", summary: "Create a pool", status: 201, body: pool, reply: poolReply },
    async ({ context, body }) => {
      if ((await names(context)).includes(body.name))
        throw new UserError(`There is already a pool "${body.name}".`, "conflict");
      await save(context, [body]);
      return poolForm(await findPool(context, body.name));
    },
  ),
  bulkRoute({ noun: "pool", entity: pool, nameOf: ({ name }) => name, names, save, remove: deletePool }),
  route(
    "GET /api/v2/pools/{pool_name}",
    { role: "Viewer", summary: "Get a pool", reply: poolReply },
    async ({ context, params }) => poolForm(await findPool(context, params.pool_name)),
  ),
  route(
    "PATCH /api/v2/pools/{pool_name}",
    {
      role: "Op",
      summary: "Change a pool",
      query: z.object(updateMask(patch.keyof().options)),
      body: patch,
      reply: poolReply,
    },
    async ({ context, params, query, body }) => {
      const { name, slots } = await findPool(context, params.pool_name);
      const change = chosenFields(body, query);
      if ((change.pool ?? change.name ?? name) !== name)
        throw new UserError("A pool cannot be renamed, since tasks name it. Create another.");
      await save(context, [{ name, slots: change.slots ?? slots, description: change.description }]);
      return poolForm(await findPool(context, name));
    },
  ),
  route(
    "DELETE /api/v2/pools/{pool_name}",
    { role: "Op", summary: "Delete a pool", status: 204 },
    async ({ context, params }) => {
      await deletePool(context, params.pool_name);
      return null;
    },
  ),
];
