import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre";
import type { DagSpec, TaskSpec } from "../api/types.ts";
import { groupKey, groupParents, groupsAround, shortName, taskKey } from "../grid/rows.ts";
import { count } from "../parts/format.ts";

/** Laying out more would hold the page up for seconds, and nobody could read it. */
const MOST_NODES = 250;
/** Of edges, each counted once for every column that it crosses. */
const MOST_SPANS = 800;
const NODE_HEIGHT = 48;
const MARGIN = 24;

interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** A task, or a folded group. */
export interface GraphNode {
  key: string;
  id: string;
  label: string;
  folded: boolean;
  tasks: TaskSpec[];
  /** The open groups that it is in, outermost first. */
  within: string[];
  upstream: Set<string>;
}

export interface GraphLayout {
  width: number;
  height: number;
  nodes: (GraphNode & { box: Box })[];
  groups: { id: string; label: string; box: Box }[];
  edges: { from: string; to: string; path: string }[];
}

/** The line under a node's name. */
export function captionOf({ folded, tasks }: GraphNode): string {
  const [task] = tasks;
  if (folded || task === undefined) return count(tasks.length, "task");
  const { operator, mapping, triggerRule } = task;
  const mapped = mapping !== null && operator !== "map";
  return [operator, mapped && "mapped", triggerRule !== "all_success" && triggerRule].filter(Boolean).join(" · ");
}

export function nodesOf(spec: DagSpec, isFolded: (groupId: string) => boolean): GraphNode[] {
  const parents = groupParents(spec);
  const nodes = new Map<string, GraphNode>();
  const keys = new Map<string, string>();
  for (const task of spec.tasks) {
    const around = groupsAround(parents, task.group);
    const group = around.find(isFolded);
    const within = group === undefined ? around : around.slice(0, around.indexOf(group));
    const [id, key] = group === undefined ? [task.id, taskKey(task.id)] : [group, groupKey(group)];
    const node = nodes.get(key) ?? {
      key,
      id,
      label: shortName(id, within.at(-1)),
      folded: group !== undefined,
      tasks: [],
      within,
      upstream: new Set(),
    };
    nodes.set(key, node);
    keys.set(task.id, key);
    node.tasks.push(task);
    // Tasks come in topological order, so each upstream has its node already.
    for (const upstream of task.upstream) node.upstream.add(keys.get(upstream) ?? key);
    node.upstream.delete(key);
  }
  return [...nodes.values()];
}

/** As many nodes as can be laid out: those fewest edges away from a task. */
export function nearest(nodes: GraphNode[], taskId: string | undefined): GraphNode[] {
  const neighbours = new Map(nodes.map(({ key, upstream }) => [key, [...upstream]]));
  for (const { key, upstream } of nodes) for (const other of upstream) neighbours.get(other)?.push(key);
  const reached = new Set(nodes.filter(({ tasks }) => tasks.some(({ id }) => id === taskId)).map(({ key }) => key));
  for (const key of reached) for (const other of neighbours.get(key) ?? []) reached.add(other);
  const depths = new Map<string, number>();
  const depthOf = (key: string): number => depths.get(key) ?? 0;
  for (const { key, upstream } of nodes) depths.set(key, 1 + Math.max(0, ...[...upstream].map(depthOf)));
  const kept = new Set<string>();
  let spans = 0;
  for (const key of new Set([...reached, ...neighbours.keys()])) {
    for (const other of neighbours.get(key) ?? [])
      if (kept.has(other)) spans += Math.abs(depthOf(key) - depthOf(other));
    if (kept.size === MOST_NODES || spans > MOST_SPANS) break;
    kept.add(key);
  }
  return kept.size === nodes.length ? nodes : nodes.filter(({ key }) => kept.has(key));
}

export function layOut(nodes: GraphNode[]): GraphLayout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ compound: true });
  graph.setGraph({ rankdir: "LR", nodesep: 16, edgesep: 26, ranksep: 44, marginx: MARGIN, marginy: MARGIN });
  const groups = new Map<string, string>();
  for (const node of nodes) {
    const { key, label, within } = node;
    graph.setNode(key, {
      width: Math.min(260, Math.max(116, label.length * 7.4 + 54, captionOf(node).length * 6 + 54)),
      height: NODE_HEIGHT,
    });
    for (const [depth, id] of within.entries()) {
      groups.set(id, shortName(id, within[depth - 1]));
      graph.setNode(groupKey(id), { width: 0, height: 0 });
      const inner = within[depth + 1];
      graph.setParent(inner === undefined ? key : groupKey(inner), groupKey(id));
    }
  }
  // The layout puts the target of the last edge on top.
  for (const { key, upstream } of nodes.toReversed())
    for (const from of upstream) if (graph.hasNode(from)) graph.setEdge(from, key, {});
  layout(graph);

  // The layout's own size leaves out edges that pass above or below every node.
  const { width = 0, height = 0 } = graph.graph();
  const bends = graph.edges().flatMap((edge) => graph.edge(edge).points ?? []);
  const above = bends.reduce((most, { y }) => Math.max(most, MARGIN - y), 0);
  const bottom = bends.reduce((most, { y }) => Math.max(most, y + MARGIN), height);

  const boxOf = (key: string): Box => {
    const { x = 0, y = 0, width, height } = graph.node(key);
    return { left: x - width / 2, top: above + y - height / 2, width, height };
  };
  const edges = graph.edges().map((edge) => {
    const [from, to] = [boxOf(edge.v), boxOf(edge.w)];
    // The layout's own points lead a long edge around the nodes in its way.
    const between =
      graph
        .edge(edge)
        .points?.slice(1, -1)
        .map(({ x, y }) => ({ x, y: above + y })) ?? [];
    let at = { x: from.left + from.width, y: from.top + from.height / 2 };
    let path = `M${at.x} ${at.y}`;
    for (const next of [...(between.length > 1 ? between : []), { x: to.left - 2, y: to.top + to.height / 2 }]) {
      const middle = (at.x + next.x) / 2;
      path += `C${middle} ${at.y} ${middle} ${next.y} ${next.x} ${next.y}`;
      at = next;
    }
    return { from: edge.v, to: edge.w, path };
  });
  return {
    width,
    height: above + bottom,
    edges,
    nodes: nodes.map((node) => ({ ...node, box: boxOf(node.key) })),
    groups: [...groups].map(([id, label]) => ({ id, label, box: boxOf(groupKey(id)) })),
  };
}
