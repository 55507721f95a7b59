import {
  type DagDefinition,
  definitionOf,
  type GroupDefinition,
  type Located,
  listOf,
  outputOf,
  type TaskDefinition,
} from "../sdk/definition.ts";
import { shown } from "../sdk/shown.ts";
import { memoize } from "./loaded-file.ts";

type End = TaskDefinition | GroupDefinition;

/** Something wrong with a definition, or with its option at `path`. */
export interface Mistake {
  at: Located;
  path?: readonly PropertyKey[];
  message: string;
}

/** A DAG's edges from task to task, with groups resolved to their first and last tasks. */
export class DagGraph {
  readonly mistakes: Mistake[] = [];
  readonly #dag: DagDefinition;
  readonly #upstream = new Map<TaskDefinition, Set<TaskDefinition>>();
  readonly #downstream = new Map<TaskDefinition, Set<TaskDefinition>>();
  readonly #members = new Map<GroupDefinition, Set<TaskDefinition>>();
  readonly #groupEdges: [End, End][] = [];

  constructor(dag: DagDefinition) {
    this.#dag = dag;
    for (const task of dag.tasks) {
      for (let group = task.group; group !== null; group = group.group) setOf(this.#members, group).add(task);
    }
    for (const member of [...dag.tasks, ...dag.groups]) this.#readOptions(member);
    for (const edge of dag.edges) {
      const ends = (values: readonly unknown[]): End[] =>
        values.flatMap((value) => this.#end(value, { at: edge, message: edge.operator }) ?? []);
      const targets = ends(edge.to);
      for (const from of ends(edge.from)) for (const to of targets) this.#join(from, to);
    }
    // A group's first and last tasks are known once the edges inside it are, so the innermost go first.
    const depth = ([from, to]: [End, End]): number => Math.min(depthOf(from), depthOf(to));
    for (const [from, to] of this.#groupEdges.sort((a, b) => depth(b) - depth(a))) {
      const firsts = to.type === "task" ? [to] : this.rootsOf(to);
      const lasts = from.type === "task" ? [from] : this.#leavesOf(from);
      for (const last of lasts) for (const first of firsts) this.#join(last, first);
    }
  }

  upstreamOf(task: TaskDefinition): ReadonlySet<TaskDefinition> {
    return setOf(this.#upstream, task);
  }

  downstreamOf(task: TaskDefinition): ReadonlySet<TaskDefinition> {
    return setOf(this.#downstream, task);
  }

  readonly rootsOf = memoize((group: GroupDefinition) => {
    const members = setOf(this.#members, group);
    return [...members].filter((task) => ![...this.upstreamOf(task)].some((other) => members.has(other)));
  });

  /** As in Airflow, what follows a group waits for its work and not for its teardowns. */
  readonly #leavesOf = memoize((group: GroupDefinition) => {
    const members = [...setOf(this.#members, group)];
    if (members.length === 0) {
      const message = "other tasks wait for it, but it has no tasks. Add one, such as an `empty` task.";
      this.mistakes.push({ at: group, message });
    }
    const work = members.filter((task) => task.kind !== "teardown");
    const counted = new Set(work.length > 0 ? work : members);
    return [...counted].filter((task) => ![...this.downstreamOf(task)].some((other) => counted.has(other)));
  });

  #readOptions(member: End): void {
    const { after, inputs, over, setups } = member.options;
    const waitFor = (value: unknown, path: string[], needsOutput: boolean): void => {
      const where = { at: member, path, message: path.join(".") };
      const from = this.#end(value, where, needsOutput);
      if (from !== undefined) this.#join(from, member);
    };
    for (const value of listOf(after).flat()) waitFor(value, ["after"], false);
    for (const value of listOf(setups)) waitFor(value, ["setups"], true);
    if (over !== undefined && !Array.isArray(over)) waitFor(over, ["over"], true);
    if (typeof inputs !== "object" || Array.isArray(inputs) || definitionOf(inputs) !== undefined) return;
    for (const [name, value] of Object.entries(inputs ?? {})) waitFor(value, ["inputs", name], true);
  }

  /** `where.message` names the option or function that was given `value`. */
  #end(value: unknown, where: Mistake, needsOutput = false): End | undefined {
    const definition = definitionOf(value);
    const end = definition?.type === "group" && !needsOutput ? definition : outputOf(value)?.task;
    if (end?.dag === this.#dag) return end;
    let complaint: string;
    if (end !== undefined) {
      complaint = `names "${end.id}" of another DAG, "${end.dag.id}". Use waitForTask or an asset to wait across DAGs.`;
    } else {
      const got = definition?.type === "group" ? `the group "${definition.id}"` : shown(value);
      const wanted = where.message === "over" ? "an array or a task" : needsOutput ? "a task" : "a task or a group";
      complaint = `must be ${wanted}, but got ${got}. Pass the handle that declaring the task returned.`;
    }
    this.mistakes.push({ ...where, message: `${where.message} ${complaint}` });
    return undefined;
  }

  #join(from: End, to: End): void {
    if (from.type === "group" || to.type === "group") {
      this.#groupEdges.push([from, to]);
      return;
    }
    setOf(this.#upstream, to).add(from);
    setOf(this.#downstream, from).add(to);
  }
}

function setOf<Key>(sets: Map<Key, Set<TaskDefinition>>, key: Key): Set<TaskDefinition> {
  let set = sets.get(key);
  if (set === undefined) {
    set = new Set();
    sets.set(key, set);
  }
  return set;
}

function depthOf(end: End): number {
  if (end.type === "task") return Number.MAX_SAFE_INTEGER;
  let depth = 0;
  for (let group = end.group; group !== null; group = group.group) depth++;
  return depth;
}

/** Worked out on first use: most tries never ask. */
export const graphOf = memoize((dag: DagDefinition) => new DagGraph(dag));
