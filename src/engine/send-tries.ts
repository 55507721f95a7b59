import type { TaskState } from "../model/states.ts";
import type { Store } from "../model/store.ts";
import type { TryRequest } from "../model/tries.ts";
import type { EncodedValue } from "../model/values.ts";
import { inStep, type TaskNode } from "../rules/dag-graph.ts";
import { summedState } from "../rules/run-graph.ts";
import type { ActiveCell, LiveTry } from "./active-run.ts";
import type { Memory } from "./memory.ts";
import { outputOf, outputsOver, whyTooLarge } from "./outputs.ts";
import { runsInWindow } from "./past.ts";

const FEW_INPUTS = 8;

/** Reads under way, so that the tries of one turn share those that they have in common. */
type Reads = Map<string, Promise<EncodedValue | undefined>>;

function unsuccessfulUpstream({ task, record }: ActiveCell): TryRequest["upstream"] {
  const { run, node } = task;
  let states: [string, TaskState][] | undefined;
  for (const upstream of node.upstream) {
    const paired = inStep(node, upstream) ? run.cellAt(upstream, record.mapIndex) : null;
    const state = paired?.record.state ?? summedState(run.taskAt(upstream));
    if (state === "success") continue;
    states ??= [];
    states.push([upstream.spec.id, state]);
  }
  return states && Object.fromEntries(states);
}

function requestFor({ token, cell }: LiveTry): TryRequest {
  const { runKey, taskId, mapIndex, tryNumber, ledger, report } = cell.record;
  const { run, node } = cell.task;
  const { dagId, runId, type, logicalDate, intervalStart, intervalEnd, conf, assetEvents } = run.record;
  return {
    token,
    bundle: run.bundle,
    dagId,
    runId,
    runKey,
    taskId,
    mapIndex,
    tryNumber,
    runType: type,
    logicalDate,
    intervalStart,
    intervalEnd,
    timeoutMs: node.spec.executionTimeoutMs,
    conf: conf ?? undefined,
    upstream: unsuccessfulUpstream(cell),
    item: node.mapping === null ? undefined : run.lists.get(node.mapping)?.[mapIndex],
    window: report?.window,
    onceEpoch: ledger?.onceEpoch,
    reschedules: ledger?.reschedules,
    assetEvents: assetEvents ?? undefined,
  };
}

function readInput(
  store: Store,
  { task, record }: ActiveCell,
  from: TaskNode,
  reads: Reads,
): Promise<EncodedValue | undefined> {
  const { run, node } = task;
  const mapIndex = inStep(node, from) ? record.mapIndex : undefined;
  if (node.spec.taskCatchup) return outputsOver(store, runsInWindow(task), from, mapIndex);
  const key = `${record.runKey} ${mapIndex} ${from.spec.id}`;
  const read = reads.get(key) ?? outputOf(store, run, from, mapIndex);
  reads.set(key, read);
  return read;
}

/** A try's inputs, or why it cannot have them. */
async function readInputs(memory: Memory, cell: ActiveCell, reads: Reads): Promise<TryRequest["inputs"] | string> {
  const { task, record } = cell;
  const { run, node } = task;
  const ids = [...new Set(Object.values(node.spec.inputs).map(({ taskId }) => taskId))];
  const sources = ids.map((id) => run.graph.byId.get(id) as TaskNode);
  const gathers = (from: TaskNode): boolean => from.mapping !== null && !inStep(node, from);
  // Each output has its own limit, so a few single ones need no measuring.
  if (node.spec.taskCatchup || sources.length > FEW_INPUTS || sources.some(gathers)) {
    const filters = sources.map((from) => ({
      runKeys: runsInWindow(task),
      taskIds: [from.spec.id],
      mapIndex: inStep(node, from) ? record.mapIndex : undefined,
    }));
    const refusal = await whyTooLarge(memory, filters);
    if (refusal !== undefined) return refusal;
  }
  const values = await Promise.all(sources.map((from) => readInput(memory.store, cell, from, reads)));
  return Object.fromEntries(ids.flatMap((id, index) => (values[index] === undefined ? [] : [[id, values[index]]])));
}

/** Hands committed tries to their executors. No turn comes between, so each sees its inputs as they were at its start. */
export async function sendTries(memory: Memory, starts: LiveTry[]): Promise<void> {
  const send = ({ cell }: LiveTry, request: TryRequest): void => {
    const { queue, pod } = cell.task.node.spec;
    memory.dispatcher.start(cell.record.ledger?.executor ?? "local", request, { queue, pod });
  };
  const withInputs: LiveTry[] = [];
  for (const live of starts) {
    if (Object.keys(live.cell.task.node.spec.inputs).length > 0) withInputs.push(live);
    else send(live, requestFor(live));
  }
  if (withInputs.length === 0) return;
  const reads: Reads = new Map();
  // All are read before any is sent: if a read fails, no try may go out behind the back of the recovery that follows.
  const inputs = await Promise.all(withInputs.map(({ cell }) => readInputs(memory, cell, reads)));
  for (const [index, live] of withInputs.entries()) {
    const read = inputs[index];
    if (typeof read === "string") memory.dispatcher.refuse(requestFor(live), "InputError", read, { fatal: true });
    else send(live, { ...requestFor(live), inputs: read });
  }
}
