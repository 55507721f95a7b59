import type { Memory } from "../memory.ts";
import { consider } from "../residency.ts";
import { audit, type Handler } from "./handler.ts";

function considerAll(memory: Memory): null {
  for (const run of memory.runs.values()) consider(memory, run);
  return null;
}

export const setPools: Handler<"set_pools"> = async (memory, command, actor) => {
  const pools = [...new Map(command.pools.map((pool) => [pool.name, pool])).values()];
  memory.gates.setPools(pools);
  memory.turn.changes.pools = pools;
  for (const { name, slots } of pools) audit(memory, actor, "set_pool", { detail: { name, slots } });
  return considerAll(memory);
};

export const deletePool: Handler<"delete_pool"> = async (memory, { name }, actor) => {
  memory.gates.removePool(name);
  memory.turn.changes.removedPools.push(name);
  audit(memory, actor, "delete_pool", { detail: { name } });
  return considerAll(memory);
};
