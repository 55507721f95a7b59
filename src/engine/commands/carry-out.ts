import type { CommandEnvelope, CommandReply, CommandType } from "../../model/commands.ts";
import { isUserError } from "../../model/errors.ts";
import { postAssetEvent } from "../announce.ts";
import { readCatalog } from "../catalog.ts";
import type { Memory } from "../memory.ts";
import { createBackfill, steerBackfill } from "./backfills.ts";
import { deleteDag, pause } from "./dags.ts";
import { audit, type Handler } from "./handler.ts";
import { deletePool, setPools } from "./pools.ts";
import { cleanRuns, createRuns, deleteRun, markRun, watch } from "./runs.ts";
import { clear, markTasks } from "./tasks.ts";

const HANDLERS: { [T in CommandType]: Handler<T> } = {
  create_runs: createRuns,
  watch,
  clear,
  mark_tasks: markTasks,
  mark_run: markRun,
  pause,
  delete_run: deleteRun,
  delete_dag: deleteDag,
  clean_runs: cleanRuns,
  create_backfill: createBackfill,
  steer_backfill: steerBackfill,
  set_pools: setPools,
  delete_pool: deletePool,
  async post_asset_event(memory, { type, asset, extra }, actor) {
    audit(memory, actor, type, { detail: { asset } });
    return postAssetEvent(memory, { asset, extra, source: null });
  },
  async reload(memory) {
    await readCatalog(memory);
    return null;
  },
  async hand_over({ scope }) {
    if (scope.kind !== "all") scope.leaving ??= "handed_over";
    return scope.kind !== "all";
  },
};

export async function carryOut(memory: Memory, { command, actor }: CommandEnvelope): Promise<CommandReply> {
  try {
    return { result: await (HANDLERS[command.type] as Handler<CommandType>)(memory, command, actor) };
  } catch (error) {
    if (isUserError(error)) return { error: { code: error.code, message: error.message } };
    throw error;
  }
}
