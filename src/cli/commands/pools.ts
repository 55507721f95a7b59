import { wholeNumber } from "../../app/setting-values.ts";
import { UserError } from "../../model/errors.ts";
import type { PoolRecord } from "../../model/records.ts";
import type { Json } from "../../model/spec.ts";
import { isJsonObject, parseJsonObject } from "../../operations/json-input.ts";
import { deletePool, findPool, listPools, type PoolUsage, setPools } from "../../operations/pools.ts";
import { command } from "../command.ts";
import { readTextFile, writeExport } from "../files.ts";
import { output } from "../options.ts";
import { jsonText, printRows, type Row } from "../rows.ts";
import { note } from "../terminal.ts";
import { counted } from "../wording.ts";

function poolRow({ name, slots, running, queued, scheduled, description }: PoolUsage): Row {
  return { pool: name, slots, running_slots: running, queued_slots: queued, scheduled_slots: scheduled, description };
}

function importedPool([name, fields]: [string, Json]): PoolRecord {
  const { slots, description = null } = isJsonObject(fields) ? fields : {};
  const isWhole = /^-?\d+$/.test(String(slots)) && typeof slots !== "object";
  if (isWhole && (description === null || typeof description === "string")) {
    return { name, slots: Number(slots), description: description || null };
  }
  throw new UserError(`Pool "${name}" must be like {"slots": 4, "description": "text"}. Nothing was imported.`);
}

export const commands = [
  command(
    "pools list",
    { summary: "List the pools, with the slots in use", examples: ["pools list"], options: { output } },
    async ({ output }, session) =>
      printRows(output, (await listPools(await session.context({ dags: false }))).map(poolRow)),
  ),
  command(
    "pools get <name>",
    { summary: "Show one pool", examples: ["pools get warehouse"], options: { output } },
    async ({ name, output }, session) =>
      printRows(output, [poolRow(await findPool(await session.context({ dags: false }), name))]),
  ),
  command(
    "pools set <name> <slots> [description]",
    {
      summary: "Make a pool, or change its slots",
      details: "-1 slots is no limit.",
      examples: ['pools set warehouse 4 "Connections to the warehouse"'],
      options: { output },
    },
    async ({ name, slots, description, output }, session) => {
      const count = wholeNumber(-1)(slots);
      const context = await session.context({ dags: false });
      const before = (await context.store.pools()).find((pool) => pool.name === name);
      await setPools(context, [{ name, slots: count, description: (description ?? before?.description) || null }]);
      await printRows(output, [poolRow(await findPool(context, name))]);
    },
  ),
  command(
    "pools delete <name>",
    { summary: "Delete a pool", examples: ["pools delete warehouse"] },
    async ({ name }, session) => {
      await deletePool(await session.context({ dags: false }), name);
      note(`Deleted the pool ${name}.`);
    },
  ),
  command(
    "pools import <file>",
    { summary: "Set pools from a JSON file, as Airflow exports it", examples: ["pools import pools.json"] },
    async ({ file }, session) => {
      const pools = Object.entries(parseJsonObject(await readTextFile(file), file)).map(importedPool);
      await setPools(await session.context({ dags: false }), pools);
      note(`Imported ${counted(pools.length, "pool")}.`);
    },
  ),
  command(
    "pools export <file>",
    { summary: "Write the pools to a JSON file, or with - to standard output", examples: ["pools export pools.json"] },
    async ({ file }, session) => {
      const pools = await (await session.context({ dags: false })).store.pools();
      const entries = pools.map(({ name, slots, description }) => [name, { slots, description }]);
      await writeExport(file, jsonText(Object.fromEntries(entries)), counted(pools.length, "pool"));
    },
  ),
];
