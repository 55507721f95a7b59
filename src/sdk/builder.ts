import { messageOf } from "../model/errors.ts";
import type { TaskKind } from "../model/spec.ts";
import { isPastLimit } from "./carried-files.ts";
import { triggerDagKind, waitForTaskKind } from "./cross-dag.ts";
import {
  type DagDefinition,
  type GroupDefinition,
  type RawOptions,
  type TaskDefinition,
  withDefinition,
} from "./definition.ts";
import { commandKind } from "./kinds/command.ts";
import { httpKind } from "./kinds/http.ts";
import { shellKind } from "./kinds/shell.ts";
import { sparkKind } from "./kinds/spark.ts";
import { sqlKind } from "./kinds/sql.ts";
import type { Scope, ScopeTypes } from "./scope.ts";
import { callerOf, type Site } from "./site.ts";
import type { AnyKind } from "./task-kind.ts";

type Method = (...args: unknown[]) => unknown;
type Nature = Pick<TaskDefinition, "kind" | "operator" | "custom">;

class Field {
  readonly #task: TaskDefinition;
  readonly #path: string[];

  constructor(task: TaskDefinition, path: string[]) {
    this.#task = task;
    this.#path = path;
  }

  pick(key: string): Field {
    const path = [...this.#path, String(key)];
    return withDefinition(new Field(this.#task, path), { type: "field", task: this.#task, path });
  }
}

class Handle extends Field {
  readonly dagId: string;
  readonly taskId: string;

  constructor(task: TaskDefinition) {
    super(task, []);
    this.dagId = task.dag.id;
    this.taskId = task.id;
  }
}

const plain = (kind: TaskKind, operator: string = kind): Nature => ({ kind, operator, custom: null });

const natureOf = (kind: AnyKind): Nature => ({
  kind: kind.sensor ? "sensor" : "task",
  operator: kind.name,
  custom: kind,
});

/** The methods of a DAG or group. They only record: a mistake must not stop the file's other DAGs from loading. */
export function scopeOf(dag: DagDefinition, group: GroupDefinition | null): Record<keyof Scope<ScopeTypes>, Method> {
  const member = (site: Site, ownId: unknown, options: unknown): Omit<GroupDefinition, "type" | "mapped"> => ({
    id: group === null ? String(ownId) : `${group.id}.${String(ownId)}`,
    ownId,
    dag,
    group,
    options: (options ?? {}) as RawOptions,
    site,
  });

  function addTask(nature: Nature, site: Site, [id, ...rest]: unknown[]): Handle {
    if (isPastLimit(dag)) {
      const standIn = dag.tasks[0] as TaskDefinition;
      dag.surplusTasks++;
      return withDefinition(new Handle(standIn), standIn);
    }
    const [options, body] =
      rest.length > 1 || (nature.kind === "empty" && typeof rest[0] !== "function") ? rest : [undefined, rest[0]];
    const task: TaskDefinition = { type: "task", ...member(site, id, options), ...nature, body };
    try {
      task.body = (nature.custom as AnyKind | null)?.declare?.(body) ?? body;
    } catch (error) {
      dag.mistakes.push({ site, message: `task "${task.id}": ${messageOf(error)}` });
    }
    dag.tasks.push(task);
    return withDefinition(new Handle(task), task);
  }

  function addGroup(site: Site, id: unknown, options: unknown, mapped: boolean): object {
    const added: GroupDefinition = { type: "group", ...member(site, id, options), mapped };
    if (!isPastLimit(dag)) dag.groups.push(added);
    return withDefinition({ groupId: added.id, ...scopeOf(dag, added) }, added);
  }

  /** Gives `record` the place that the method is called from. */
  function located(record: (site: Site, args: unknown[]) => unknown): Method {
    return function declare(...args) {
      return record(isPastLimit(dag) ? {} : callerOf(declare), args);
    };
  }

  const declaring = (nature: Nature): Method => located((site, args) => addTask(nature, site, args));
  const method = (kind: AnyKind): Method => declaring(natureOf(kind));

  return {
    task: declaring(plain("task")),
    branch: declaring(plain("branch")),
    shortCircuit: declaring(plain("short_circuit", "shortCircuit")),
    setup: declaring(plain("setup")),
    teardown: declaring(plain("teardown")),
    sensor: declaring(plain("sensor")),
    check: declaring(plain("check")),
    empty: declaring(plain("empty")),
    map: declaring(plain("task", "map")),
    shell: method(shellKind),
    command: method(commandKind),
    http: method(httpKind),
    sql: method(sqlKind),
    spark: method(sparkKind),
    triggerDag: method(triggerDagKind),
    waitForTask: method(waitForTaskKind),
    use: located((site, [kind, ...args]) => addTask(natureOf(Object(kind)), site, args)),
    group: located((site, [id, options]) => addGroup(site, id, options, false)),
    mapGroup: located((site, [id, options, build]) => {
      const added = addGroup(site, id, options, true);
      if (build === undefined) return added;
      const built = typeof build === "function" ? build(added) : undefined;
      if (typeof build === "function" && !(built instanceof Promise)) return built ?? added;
      dag.mistakes.push({ site, message: "mapGroup takes (id, { over }, (group) => { ... }), and no async function." });
      return added;
    }),
  };
}
