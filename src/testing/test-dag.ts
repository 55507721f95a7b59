import { isDeepStrictEqual } from "node:util";
import { instanceName, type RunRecord } from "../model/runs.ts";
import type { JsonObject } from "../model/spec.ts";
import { clearTasks } from "../operations/clear.ts";
import { tickFor } from "../operations/schedule.ts";
import { matchingTasks } from "../operations/selection.ts";
import { timetableOf } from "../rules/timetable.ts";
import type { FolderSubject } from "./folder-subject.ts";
import { type RunFacts, resultsOf } from "./results.ts";
import { directorOf } from "./script.ts";
import { Simulation, type SimulationOptions } from "./simulation.ts";

export interface DagTestOptions
  extends Pick<SimulationOptions, "parallelism" | "write" | "onCommit" | "onCallback" | "pace"> {
  date: string | undefined;
  conf: JsonObject | undefined;
  /** Tasks in whose id this is found succeed without running. */
  successPattern: string | undefined;
}

/** The first call makes the run, and a later one clears it. */
type Pass = () => Promise<[RunRecord, RunFacts]>;

/** One run of a DAG with its real bodies and the installation's secrets, kept in memory. */
export async function dagTest(subject: FolderSubject, options: DagTestOptions): Promise<Pass> {
  const { installation, services, version, runId } = subject;
  const { spec } = version;
  const { date, conf, successPattern } = options;
  const tick = date === undefined ? timetableOf(spec).latest(Date.now()) : tickFor(spec, date);
  const passed = new Set(successPattern === undefined ? [] : matchingTasks(spec, successPattern));
  const scripted = spec.tasks.filter(({ id, kind }) => passed.has(id) && kind !== "empty");
  const pools = (await installation.store.pools()).map(({ name, slots }) => [name, slots]);
  const { variable, connection, stateOf } = services;
  const simulation = new Simulation(
    {
      ...subject,
      ...options,
      limits: installation.limits,
      pools: Object.fromEntries(pools),
      direct: directorOf(spec, Object.fromEntries(scripted.map(({ id }) => [id, "success"])), true),
      callsBack: true,
      outside: { variable, connection, stateOf },
    },
    Date.now(),
  );
  await simulation.context.send({ type: "pause", dagId: spec.id, paused: false });
  let made = false;
  return async () => {
    if (made) await clearTasks(simulation.context, { dagId: spec.id });
    else await simulation.run([{ tick, side: false, runId }], conf);
    made = true;
    await simulation.rest();
    return (await resultsOf(simulation, spec, new Map()))[0] as [RunRecord, RunFacts];
  };
}

/** Something that one pass gave, and the other did not. */
export interface Difference {
  /** Such as `load[2]: output.rows` or `counts: check total`. */
  what: string;
  first: unknown;
  second: unknown;
}

const isParent = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && [Object, Array].includes(value.constructor as never);

/** Down to the fields that differ. Lists of different lengths differ in that alone. */
function* compare(what: string, first: unknown, second: unknown): Generator<Difference> {
  if (isDeepStrictEqual(first, second)) return;
  if (!isParent(first) || !isParent(second) || Array.isArray(first) !== Array.isArray(second)) {
    yield { what, first, second };
  } else if (Array.isArray(first) && first.length !== second.length) {
    yield { what: `${what}.length`, first: first.length, second: second.length };
  } else {
    for (const key of new Set([...Object.keys(first), ...Object.keys(second)])) {
      yield* compare(Array.isArray(first) ? `${what}[${key}]` : `${what}.${key}`, first[key], second[key]);
    }
  }
}

/** The states, outputs and check values that differ between two passes, in the order of the graph. */
export function* differences(first: RunFacts, second: RunFacts): Generator<Difference> {
  for (const [taskId, task] of Object.entries(first.tasks)) {
    const again = second.tasks[taskId] ?? task;
    const mapped = task.instances.length > 0 && task.instances.length === again.instances.length;
    for (const [index, a] of (mapped ? task.instances : [task]).entries()) {
      const b = (mapped && again.instances[index]) || again;
      const name = instanceName({ taskId, mapIndex: mapped ? index : -1 });
      yield* compare(`${name}: state`, a.state, b.state);
      for (const { name: check, value, ok } of b.checks.length > 0 ? a.checks : []) {
        const other = b.checks.find((one) => one.name === check);
        yield* compare(`${name}: check ${check}`, value ?? ok, other?.value ?? other?.ok);
      }
      if (a.state === b.state && a.checks.length === 0) yield* compare(`${name}: output`, a.output, b.output);
    }
  }
}
