import { TASK_DEFAULTS } from "../model/defaults.ts";
import type { InstanceRecord } from "../model/runs.ts";
import { isFinal, type TaskState } from "../model/states.ts";
import { type DagGraph, inStep, loneNode, type TaskNode } from "./dag-graph.ts";
import { type Counts, countedAs, noCounts } from "./trigger-rules.ts";

/** A task instance in its place in a run: one square of the grid. */
export interface Cell<Run extends RunGraph = RunGraph> {
  readonly record: InstanceRecord;
  readonly task: RunTask<Run>;
}

export interface RunTask<Run extends RunGraph = RunGraph> {
  readonly run: Run;
  readonly node: TaskNode;
  /** The instance with no index: all there is of a plain task, and a mapped task's stand-in until it expands. */
  whole: Cell<Run> | null;
  readonly indexed: Cell<Run>[];
  readonly own: Counts;
  /** Its direct upstreams' instances, but for those in step with it, which differ by index. */
  readonly upstream: Counts;
}

/** It has holes where the graph holds only a sample of a mapped task, as `why`'s does. */
export function cellsOf<Run extends RunGraph>(task: RunTask<Run>): Cell<Run>[] {
  return task.whole === null ? task.indexed : [task.whole].concat(task.indexed);
}

/** One state for all of a task's instances: the one that a downstream task should know about. */
export function summedState(task: RunTask): TaskState {
  if (task.whole !== null && task.whole.record.state !== "removed") return task.whole.record.state;
  if (task.own.unfinished > 0) return "running";
  return (["failed", "upstream_failed", "success", "skipped"] as const).find((state) => task.own[state]) ?? "removed";
}

/**
 * A run's instances laid over its DAG's graph, with counters kept so that a change costs only its own edges.
 * The engine decides with it and `why` explains with it.
 */
export class RunGraph {
  readonly graph: DagGraph;
  /** By node index. Instances that the graph has no place for follow, as tasks without edges. */
  readonly tasks: RunTask<this>[];
  /** Cells whose verdict may have changed since they were last taken from here. */
  readonly unsettled: Cell<this>[] = [];
  unfinished = 0;

  constructor(graph: DagGraph, instances: Iterable<InstanceRecord>) {
    this.graph = graph;
    this.tasks = graph.nodes.map((node) => this.#newTask(node));
    const strays = new Map<string, RunTask<this>>();
    for (const record of instances) {
      const node = graph.byId.get(record.taskId);
      if (node !== undefined && (record.mapIndex < 0 || node.mapping !== null)) {
        this.add(this.taskAt(node), record);
        continue;
      }
      let stray = strays.get(record.taskId);
      if (stray === undefined) {
        stray = this.#newTask(loneNode({ ...TASK_DEFAULTS, id: record.taskId }, this.tasks.length));
        strays.set(record.taskId, stray);
        this.tasks.push(stray);
      }
      this.add(stray, record);
    }
  }

  #newTask(node: TaskNode): RunTask<this> {
    return { run: this, node, whole: null, indexed: [], own: noCounts(), upstream: noCounts() };
  }

  taskAt(node: TaskNode): RunTask<this> {
    return this.tasks[node.index] as RunTask<this>;
  }

  /** Whether the graph has a place for this task's instances. */
  holds(task: RunTask<this>): boolean {
    return task.node.index < this.graph.nodes.length;
  }

  /** The instance at an index, or the one that stands in for it. */
  cellAt(node: TaskNode, mapIndex: number): Cell<this> | null {
    const task = this.taskAt(node);
    return mapIndex < 0 ? task.whole : (task.indexed[mapIndex] ?? task.whole);
  }

  cells(): Cell<this>[] {
    return this.tasks.flatMap(cellsOf);
  }

  add(task: RunTask<this>, record: InstanceRecord): Cell<this> {
    const cell = { record, task };
    if (record.mapIndex < 0) task.whole = cell;
    else task.indexed[record.mapIndex] = cell;
    this.#count(task, countedAs(record.state), 1);
    return cell;
  }

  removeWhole(task: RunTask<this>): void {
    if (task.whole !== null) this.#count(task, countedAs(task.whole.record.state), -1);
    task.whole = null;
  }

  /** The only way to change a state. Adds to `unsettled` what may follow from it. */
  setState(cell: Cell<this>, state: TaskState): void {
    const { task, record } = cell;
    const [from, to] = [countedAs(record.state), countedAs(state)];
    record.state = state;
    if (from === to) return;
    this.#count(task, from, -1);
    this.#count(task, to, 1);
    if (!isFinal(state)) return;
    for (const node of task.node.downstream) {
      const { upstream } = this.taskAt(node);
      // Rules ask only whether a count is zero.
      this.#follow(cell, node, upstream.unfinished === 0 || (to !== null && upstream[to] === 1));
    }
    const crossedZero = task.own.unfinished === 0 || (to !== null && task.own[to] === 1);
    for (const node of task.node.watchers) this.#follow(cell, node, crossedZero);
  }

  /** Has every instance of a task that waits for a verdict judged again. */
  unsettle(task: RunTask<this>): void {
    if (task.own.unfinished === 0) return;
    if (task.whole !== null) this.unsettled.push(task.whole);
    for (const cell of task.indexed) this.unsettled.push(cell);
  }

  #follow(cell: Cell<this>, node: TaskNode, concernsAll: boolean): void {
    if (cell.record.mapIndex >= 0 && inStep(cell.task.node, node)) {
      const next = this.cellAt(node, cell.record.mapIndex);
      if (next !== null) this.unsettled.push(next);
    } else if (concernsAll || inStep(cell.task.node, node)) {
      this.unsettle(this.taskAt(node));
    }
  }

  #count(task: RunTask<this>, as: keyof Counts | null, change: number): void {
    if (as === null) return;
    if (as === "unfinished") this.unfinished += change;
    task.own[as] += change;
    for (const node of task.node.downstream) {
      if (!inStep(task.node, node)) this.taskAt(node).upstream[as] += change;
    }
  }
}
