import { UserError } from "../model/errors.ts";
import { isoTime, type TryKey } from "../model/runs.ts";
import type { Json } from "../model/spec.ts";
import type { InstanceStore } from "../model/store.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import { shellWord } from "../model/text/shell-word.ts";
import type { TryResult } from "../model/tries.ts";
import { encodeValue } from "../model/values.ts";
import { acceptConf } from "../operations/conf.ts";
import { findTask } from "../operations/dags.ts";
import { type RenderInput, renderRequest } from "../operations/render.ts";
import { outputOf } from "../operations/task-services.ts";
import { timetableOf } from "../rules/timetable.ts";
import type { FolderSubject } from "./folder-subject.ts";
import { OwnProcess } from "./own-process.ts";
import { standIns } from "./stand-ins.ts";
import type { TriggeredRun } from "./types.ts";
import { VirtualClock } from "./virtual-clock.ts";

export interface TaskTestInput extends Omit<RenderInput, "dateOrRunId"> {
  /** By default, the latest complete interval. */
  dateOrRunId: string | undefined;
  /** By task id. They take the place of the stored run's. */
  outputs: Record<string, Json>;
  write(key: TryKey, text: string): void;
}

function withOutputs(stored: InstanceStore, outputs: Map<string, Json>): InstanceStore {
  return {
    ...stored,
    list: async (filter, page) => (outputs.has(filter.taskIds?.[0] ?? "") ? [] : stored.list(filter, page)),
    async outputs(filter) {
      const [taskId = ""] = filter.taskIds ?? [];
      if (!outputs.has(taskId)) return stored.outputs(filter);
      return [{ runKey: filter.runKeys[0] ?? -1, taskId, mapIndex: -1, value: encodeValue(outputs.get(taskId)) }];
    },
  };
}

/** One try of one task, whatever its upstreams' states, with the inputs that the stored run has or that are given. */
export async function testTask(
  subject: FolderSubject,
  input: TaskTestInput,
): Promise<TryResult & { triggered: TriggeredRun[] }> {
  const { installation, loaded, version, runId } = subject;
  const { spec } = version;
  const task = findTask(spec, input.taskId);
  const given = new Map(Object.entries(input.outputs));
  const ids = spec.tasks.map(({ id }) => id);
  const unknown = [...given.keys()].find((id) => !ids.includes(id));
  if (unknown !== undefined) {
    throw new UserError(`--outputs goes by task id, and there is no task "${unknown}".${didYouMean(unknown, ids)}`);
  }
  const { store } = installation;
  const context = { ...installation, store: { ...store, instances: withOutputs(store.instances, given) } };
  const { dateOrRunId = isoTime(timetableOf(spec).latest(Date.now()).start) } = input;
  const rendering = await renderRequest(context, { ...input, dateOrRunId });
  const request = { ...rendering, runId, tryNumber: 1, timeoutMs: task.executionTimeoutMs, renderOnly: undefined };
  await acceptConf(context, version, request.conf);

  // Under any other rule, the task is written for an input that is missing.
  for (const { taskId } of task.triggerRule === "all_success" ? Object.values(task.inputs) : []) {
    const filter = { runKeys: [request.runKey], taskIds: [taskId] };
    const succeeded = await store.instances.list({ ...filter, states: ["success"] }, { limit: 1 });
    if (given.has(taskId) || succeeded.length > 0) continue;
    throw new UserError(
      `"${task.id}" takes the output of "${taskId}", which has not succeeded for ${dateOrRunId}. ` +
        `Give it with --outputs ${shellWord(`{"${taskId}": ...}`)}, or run the whole DAG with "millrace dags test".`,
    );
  }

  const triggered: [number, TriggeredRun][] = [];
  const services = standIns(
    spec.id,
    subject.services,
    {
      stateOf: subject.services.stateOf,
      output: ({ runKey, taskId }) => outputOf(context, runKey, taskId),
      onceResult: async () => null,
      rememberOnce: async () => null,
    },
    triggered,
  );
  const clock = new VirtualClock(Date.now());
  const direct = () => ({ takesMs: 0 });
  const { limits } = context;
  const own = new OwnProcess({ loaded, clock, limits, services, direct, dagrunTimeoutMs: null, write: input.write });
  const result = new Promise<TryResult>((finished) => own.connect({ started() {}, finished }));
  own.start(request);
  do await own.quiet();
  while (clock.step());
  return { ...(await result), triggered: triggered.map(([, run]) => run) };
}
