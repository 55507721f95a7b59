import type { InstanceRecord, RunRecord } from "../model/runs.ts";
import { isFinal, WORST_FIRST } from "../model/states.ts";
import type { StateQuery, TaskServices } from "../model/task-services.ts";
import { type EncodedValue, encodeList } from "../model/values.ts";
import { assetsOf } from "./assets.ts";
import type { Context } from "./context.ts";
import { findDag, findTask } from "./dags.ts";
import { connections, variables } from "./secrets.ts";
import { triggerRun } from "./trigger.ts";

/** A mapped task's is a list by index. */
export async function outputOf({ store }: Context, runKey: number, taskId: string): Promise<EncodedValue | null> {
  const filter = { runKeys: [runKey], taskIds: [taskId] };
  const outputs = new Map((await store.instances.outputs(filter)).map(({ mapIndex, value }) => [mapIndex, value]));
  const mapped = (await store.instances.list(filter)).filter(
    ({ mapIndex, state }) => mapIndex >= 0 && state !== "removed",
  );
  if (mapped.length === 0) return outputs.get(-1) ?? null;
  return encodeList(mapped.map(({ mapIndex }) => outputs.get(mapIndex)));
}

/** The instance that speaks for a mapped task: an unfinished one, or else the one that fared worst. */
function leading(instances: InstanceRecord[]): InstanceRecord | undefined {
  const rank = ({ state }: InstanceRecord): number => (isFinal(state) ? WORST_FIRST.indexOf(state) : -1);
  return instances.toSorted((a, b) => rank(a) - rank(b))[0];
}

async function runFor({ store }: Context, query: StateQuery): Promise<RunRecord | undefined> {
  const { dagId } = query;
  if ("runId" in query) return (await store.runs.list({ dagId, runIds: [query.runId] }))[0];
  const runs = await store.runs.list({ dagId, from: query.logicalDate, to: query.logicalDate });
  return runs.find((run) => !run.side) ?? runs.at(-1);
}

/** Answers what tasks ask from their processes. `contextFor` gives a context that acts in a given name. */
export function taskServices(contextFor: (actor: string) => Context): TaskServices {
  const context = contextFor("task");
  const { store } = context;
  return {
    variable: async (key) => (await variables.lookUp(context, key))?.value ?? null,
    connection: async (connId) => (await connections.lookUp(context, connId)) ?? null,
    async previous(query) {
      const found = await store.instances.previous(query);
      if (found === undefined) return null;
      const { runKey, taskId } = found.instance;
      if (query.mapIndex < 0) return { ...found, output: await outputOf(context, runKey, taskId) };
      const filter = { runKeys: [runKey], taskIds: [taskId], mapIndex: found.instance.mapIndex };
      return { ...found, output: (await store.instances.outputs(filter))[0]?.value ?? null };
    },
    async previousSuccessfulRun({ dagId, before }) {
      const page = { newestFirst: true, limit: 1 };
      return (await store.runs.list({ dagId, to: before - 1, side: false, states: ["success"] }, page))[0] ?? null;
    },
    output: ({ runKey, taskId }) => outputOf(context, runKey, taskId),
    async assetEvents({ dagId, range: [after, upTo] }) {
      const { record } = await findDag(context, dagId);
      return store.assets.events({ assets: assetsOf(record.schedule), after, upTo });
    },
    onceResult: async ({ key, ...instance }) => (await store.once.get(instance, key)) ?? null,
    async rememberOnce({ key, result, ...instance }) {
      await store.once.put(instance, key, result);
      return null;
    },
    async triggerRun({ actor, logicalDate, ...input }) {
      const date = logicalDate === undefined ? undefined : new Date(logicalDate);
      const { run, created } = await triggerRun(contextFor(actor), { ...input, date, byTask: true });
      return { runId: run.runId, created };
    },
    async stateOf(query) {
      const { spec } = await findDag(context, query.dagId);
      const taskIds = query.taskId === undefined ? undefined : [findTask(spec, query.taskId).id];
      const run = await runFor(context, query);
      // A temporary host that came after the trigger does not know that this run is waited for.
      if ("runId" in query && run?.endDate === null && (await store.leader())?.scope === "watched") {
        await context.send({ type: "watch", runKeys: [run.key], backfillIds: [] });
      }
      const subject = run && taskIds ? leading(await store.instances.list({ runKeys: [run.key], taskIds })) : run;
      return subject === undefined ? null : { state: subject.state, reason: subject.reason };
    },
  };
}
