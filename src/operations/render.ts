import { randomUUID } from "node:crypto";
import { isUserError, UserError } from "../model/errors.ts";
import type { RunRecord } from "../model/runs.ts";
import type { DagSpec, MappingSpec, TaskSpec } from "../model/spec.ts";
import type { TryRequest } from "../model/tries.ts";
import { decodeValue, type EncodedValue, encodeList, encodeValue, pickPath } from "../model/values.ts";
import type { Context } from "./context.ts";
import { findDag, findTask } from "./dags.ts";
import { findRun } from "./runs.ts";
import { tickFor } from "./schedule.ts";
import { outputOf } from "./task-services.ts";

export interface RenderInput {
  dagId: string;
  taskId: string;
  dateOrRunId: string;
  mapIndex: number | undefined;
  conf: RunRecord["conf"] | undefined;
}

type RunFacts = Pick<RunRecord, "key" | "runId" | "type" | "logicalDate" | "intervalStart" | "intervalEnd"> &
  Partial<RunRecord>;

/** The run, or for a date that has none, the one that it would have. */
async function runFor(context: Context, spec: DagSpec, dateOrRunId: string): Promise<RunFacts> {
  try {
    return await findRun(context, spec.id, dateOrRunId);
  } catch (error) {
    if (!isUserError(error) || error.code !== "not_found" || !/^\d/.test(dateOrRunId)) throw error;
    const { start, end } = tickFor(spec, dateOrRunId);
    return {
      key: -1,
      runId: "not_run_yet",
      type: "manual",
      logicalDate: start,
      intervalStart: start,
      intervalEnd: end,
    };
  }
}

async function itemOf(context: Context, spec: DagSpec, { over }: MappingSpec, runKey: number, index: number) {
  if ("items" in over) return over.items[index];
  const output = decodeValue((await outputOf(context, runKey, over.taskId)) ?? undefined);
  const isMapped = findTask(spec, over.taskId).mapping !== null;
  const list = isMapped ? output : pickPath(output, over.path);
  if (!Array.isArray(list))
    throw new UserError(`Its items come from "${over.taskId}", which has given no list in that run.`);
  if (index >= list.length) return undefined;
  return encodeValue(isMapped ? pickPath(list[index], over.path) : list[index]);
}

async function inputsOf(context: Context, spec: DagSpec, task: TaskSpec, runKeys: number[], mapIndex: number) {
  const inputs: Record<string, EncodedValue> = {};
  for (const { taskId } of Object.values(task.inputs)) {
    const inStep = task.mapping !== null && findTask(spec, taskId).mapping === task.mapping;
    const read = async (runKey: number): Promise<EncodedValue | undefined> => {
      const output = (await outputOf(context, runKey, taskId)) ?? undefined;
      return inStep && output ? encodeValue((decodeValue(output) as unknown[])[mapIndex]) : output;
    };
    const outputs = await Promise.all(runKeys.map(read));
    const value = task.taskCatchup ? encodeList(outputs) : outputs[0];
    if (value !== undefined) inputs[taskId] = value;
  }
  return inputs;
}

/** A try that only renders the task's fields, on the newest code and with the run's own data. */
export async function renderRequest(context: Context, input: RenderInput): Promise<TryRequest> {
  const { dagId, taskId } = input;
  const { store, limits } = context;
  const { spec, version } = await findDag(context, dagId);
  const task = findTask(spec, taskId);
  const run = await runFor(context, spec, input.dateOrRunId);
  const { key: runKey, runId, logicalDate, intervalStart, intervalEnd } = run;
  const mapping = spec.mappings.find(({ id }) => id === task.mapping);
  const mapIndex = input.mapIndex ?? (mapping ? 0 : -1);
  const item = mapping && mapIndex >= 0 ? await itemOf(context, spec, mapping, runKey, mapIndex) : undefined;
  if (item === undefined && (mapping || mapIndex >= 0)) {
    throw new UserError(`Task "${taskId}" has no instance at map index ${mapIndex}.`, "not_found");
  }
  const [instance] = await store.instances.list({ runKeys: [runKey], taskIds: [taskId], mapIndex });
  const window = instance?.report?.window;
  const covered = window && (await store.runs.list({ dagId, from: window.start, to: logicalDate, side: false }));
  return {
    ...{ dagId, taskId, runKey, runId, logicalDate, intervalStart, intervalEnd, mapIndex, item, window },
    renderOnly: true,
    token: randomUUID(),
    bundle: version.bundle,
    runType: run.type,
    tryNumber: instance?.tryNumber || 1,
    timeoutMs: limits.loadTimeoutMs,
    conf: input.conf ?? run.conf ?? undefined,
    inputs: await inputsOf(context, spec, task, covered?.map(({ key }) => key) ?? [runKey], mapIndex),
    onceEpoch: instance?.ledger?.onceEpoch,
    assetEvents: run.assetEvents ?? undefined,
  };
}
