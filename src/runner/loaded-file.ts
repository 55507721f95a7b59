import type { LoadProblem } from "../model/spec.ts";
import {
  type DagDefinition,
  definitionOf,
  type ListenerDefinition,
  type TaskDefinition,
  uncollectedDags,
} from "../sdk/definition.ts";

/** What an imported file defines, unchecked. */
export interface LoadedFile {
  /** Relative to `dagsFolder`. */
  file: string;
  dagsFolder: string;
  dags: DagDefinition[];
  listeners: ListenerDefinition[];
  /** Made while it was imported, by it or by a file that it imports, and not exported. */
  unexported: DagDefinition[];
  failures: LoadProblem[];
}

/** Finds the DAGs and listeners among a file's exports: named, default or in arrays. */
export function collect(exports: Record<string, unknown>, file: string, dagsFolder: string): LoadedFile {
  const loaded: LoadedFile = { file, dagsFolder, dags: [], listeners: [], unexported: [], failures: [] };
  // A set visits what is added on the way, and each thing once however often it is exported.
  const values = new Set(Object.values(exports));
  for (const value of values) {
    if (Array.isArray(value)) for (const item of value) values.add(item);
    const definition = definitionOf(value);
    if (definition?.type === "dag") loaded.dags.push(definition);
    else if (definition?.type === "listener") loaded.listeners.push(definition);
    else if (definition?.type === "failure") loaded.failures.push(definition.problem);
  }
  const exported = new Set(loaded.dags.map((dag) => dag.id));
  loaded.unexported = uncollectedDags.splice(0).filter((dag) => !exported.has(dag.id));
  return loaded;
}

/** Remembers what `make` gave for each object, for as long as that lives. */
export function memoize<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, make(key));
    return known.get(key) as Value;
  };
}

const dagsById = memoize((loaded: LoadedFile) => new Map(loaded.dags.toReversed().map((dag) => [dag.id, dag])));

export const tasksById = memoize((dag: DagDefinition) => new Map(dag.tasks.map((task) => [task.id, task])));

function missing(loaded: LoadedFile, what: string): never {
  throw new Error(
    `${loaded.file} defined ${what} when it was loaded, but does not in this process. ` +
      "A DAG's shape must not depend on the time, the environment or other data that changes.",
  );
}

export function findDag(loaded: LoadedFile, dagId: string): DagDefinition {
  return dagsById(loaded).get(dagId) ?? missing(loaded, `DAG "${dagId}"`);
}

export function findTask(loaded: LoadedFile, dagId: string, taskId: string): TaskDefinition {
  return tasksById(findDag(loaded, dagId)).get(taskId) ?? missing(loaded, `task "${taskId}" of DAG "${dagId}"`);
}
