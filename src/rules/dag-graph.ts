import { invariant } from "../model/errors.ts";
import type { DagSpec, MappingSpec, TaskSpec } from "../model/spec.ts";

export interface Mapping {
  spec: MappingSpec;
  /** The task whose output is the list; null for a list written in the DAG. */
  source: TaskNode | null;
  members: TaskNode[];
}

/** A task with its relatives worked out, once for each version. */
export interface TaskNode {
  spec: TaskSpec;
  /** Its place in topological order. */
  index: number;
  mapping: Mapping | null;
  upstream: TaskNode[];
  downstream: TaskNode[];
  /** The branches and short-circuits that may skip it. */
  choosers: TaskNode[];
  /** The setups whose work it is part of: those with a teardown below it, or with none at all. */
  setups: TaskNode[];
  /** For a teardown: the tasks between it and its setups, which must all end before it starts. */
  work: TaskNode[];
  /** Tasks that wait for it without an edge: as their chooser, setup, work or list. */
  watchers: TaskNode[];
}

export interface DagGraph {
  spec: DagSpec;
  nodes: TaskNode[];
  byId: Map<string, TaskNode>;
}

export function loneNode(spec: TaskSpec, index: number): TaskNode {
  return { spec, index, mapping: null, upstream: [], downstream: [], choosers: [], setups: [], work: [], watchers: [] };
}

/** Everything that can be reached from `starts`, without them unless one lies beyond another. */
export function relatives(starts: Iterable<TaskNode>, way: "upstream" | "downstream"): Set<TaskNode> {
  const found = new Set<TaskNode>();
  for (const start of starts) for (const next of start[way]) found.add(next);
  for (const node of found) for (const next of node[way]) found.add(next);
  return found;
}

export function isTeardown(node: TaskNode): boolean {
  return node.spec.kind === "teardown";
}

export function teardownsOf(setup: TaskNode): TaskNode[] {
  return setup.downstream.filter(isTeardown);
}

/** Whether each instance of one task goes with the same index of the other. */
export function inStep(a: TaskNode, b: TaskNode): boolean {
  return a.mapping !== null && a.mapping === b.mapping;
}

function linkChooser(chooser: TaskNode): void {
  const { kind, ignoreDownstreamTriggerRules } = chooser.spec;
  const reach = kind === "short_circuit" && ignoreDownstreamTriggerRules ? relatives([chooser], "downstream") : null;
  for (const node of reach ?? chooser.downstream) {
    if (kind === "short_circuit" && isTeardown(node)) continue;
    // One index's choice cannot speak for a task that all indexes share.
    if (chooser.mapping !== null && !inStep(chooser, node)) continue;
    node.choosers.push(chooser);
    chooser.watchers.push(node);
  }
}

function linkSetup(setup: TaskNode): void {
  const below = relatives([setup], "downstream");
  const teardowns = teardownsOf(setup);
  const served = new Set(teardowns.length === 0 ? below : []);
  for (const teardown of teardowns) {
    for (const node of relatives([teardown], "upstream")) {
      if (!below.has(node)) continue;
      served.add(node);
      teardown.work.push(node);
      node.watchers.push(teardown);
    }
  }
  for (const node of served) {
    if (isTeardown(node)) continue;
    node.setups.push(setup);
    setup.watchers.push(node);
  }
}

function buildGraph(spec: DagSpec): DagGraph {
  const nodes = spec.tasks.map(loneNode);
  const byId = new Map(nodes.map((node) => [node.spec.id, node]));
  const nodeOf = (id: string): TaskNode => {
    const node = byId.get(id);
    invariant(node, `DAG ${spec.id} names a task ${id} that it does not have`);
    return node;
  };
  const mappings = new Map<string | null, Mapping>();
  for (const mapping of spec.mappings) {
    const source = "taskId" in mapping.over ? nodeOf(mapping.over.taskId) : null;
    mappings.set(mapping.id, { spec: mapping, source, members: [] });
  }
  for (const node of nodes) {
    node.upstream = node.spec.upstream.map(nodeOf);
    for (const upstream of node.upstream) upstream.downstream.push(node);
    node.mapping = mappings.get(node.spec.mapping) ?? null;
    node.mapping?.members.push(node);
    node.mapping?.source?.watchers.push(node);
  }
  for (const node of nodes) {
    if (node.spec.kind === "branch" || node.spec.kind === "short_circuit") linkChooser(node);
    if (node.spec.kind === "setup") linkSetup(node);
  }
  return { spec, nodes, byId };
}

const graphs = new WeakMap<DagSpec, DagGraph>();

export function graphOf(spec: DagSpec): DagGraph {
  let graph = graphs.get(spec);
  if (graph === undefined) {
    graph = buildGraph(spec);
    graphs.set(spec, graph);
  }
  return graph;
}
