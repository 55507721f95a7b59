import type { TaskServices } from "../model/task-services.ts";
import { FailTask } from "../sdk/endings.ts";
import type { TriggeredRun } from "./types.ts";

const UNMADE_RUN_ID = "not_made_in_a_test";

/**
 * What the tasks of each run may ask. `own` knows the DAG under test, and `outside` takes its place where it can.
 * A trigger is only noted, so that a test starts nothing.
 */
export function standIns(
  dagId: string,
  own: TaskServices,
  outside: Partial<TaskServices>,
  triggered: [runKey: number, TriggeredRun][],
): (runKey: number) => TaskServices {
  const stateOf: TaskServices["stateOf"] = async (query) => {
    if ("runId" in query && query.runId === UNMADE_RUN_ID) return { state: "success", reason: null };
    const found = query.dagId === dagId ? await own.stateOf(query) : null;
    if (found !== null) return found;
    if (outside.stateOf !== undefined) return outside.stateOf(query);
    throw new FailTask(
      `The run of "${query.dagId}" that it waits for is not simulated. Script this task in \`tries\`.`,
    );
  };
  const shared = { ...own, ...outside, stateOf };
  const byRun = new Map<number, TaskServices>();
  return (runKey) => {
    const services = byRun.get(runKey) ?? {
      ...shared,
      async triggerRun({ dagId, conf = null, logicalDate }) {
        triggered.push([
          runKey,
          { dagId, conf, logicalDate: logicalDate === undefined ? null : new Date(logicalDate) },
        ]);
        return { runId: UNMADE_RUN_ID, created: true };
      },
    };
    byRun.set(runKey, services);
    return services;
  };
}
