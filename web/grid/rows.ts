import { summedUpState } from "../../src/model/states.ts";
import type { DagSpec, Grid, GridRun, TaskState } from "../api/types.ts";

export interface Row {
  /** Tells a group from a task of the same id. */
  key: string;
  kind: "group" | "task" | "index";
  /** The group's or the task's. */
  id: string;
  label: string;
  depth: number;
  mapIndex: number;
  /** Where its tasks are in a run's `cells`. */
  places: number[];
  /** Undefined for a row that has nothing to unfold. */
  open: boolean | undefined;
}

export const groupKey = (groupId: string): string => `group ${groupId}`;
export const taskKey = (taskId: string, mapIndex = -1): string => `task ${taskId} ${mapIndex}`;

/** A group and those that it is in, outermost first. */
export function groupsAround(parents: Map<string, string | null>, group: string | null | undefined): string[] {
  return group == null ? [] : [...groupsAround(parents, parents.get(group)), group];
}

export const groupParents = (spec: DagSpec): Map<string, string | null> =>
  new Map(spec.groups.map(({ id, parent }) => [id, parent]));

/** An id without that of the group in which it is shown. */
export const shortName = (id: string, group: string | null | undefined): string =>
  group != null && id.startsWith(`${group}.`) ? id.slice(group.length + 1) : id;

interface Options {
  /** Rows that are not as they start: groups start open, and mapped tasks folded. */
  toggled: ReadonlySet<string>;
  search: string;
}

/** The tree of groups, tasks and mapped instances, flattened. A group stands where its first task would. */
export function rowsOf(spec: DagSpec, grid: Pick<Grid, "taskIds" | "runs">, { toggled, search }: Options): Row[] {
  const tasks = new Map(spec.tasks.map((task) => [task.id, task]));
  const parents = groupParents(spec);
  const top: Row[] = [];
  const groups = new Map<string, { row: Row; children: Row[] }>();
  for (const [place, id] of grid.taskIds.entries()) {
    if (!id.toLowerCase().includes(search.trim().toLowerCase())) continue;
    const task = tasks.get(id);
    const around = groupsAround(parents, task?.group);
    let siblings = top;
    for (const [depth, groupId] of around.entries()) {
      let group = groups.get(groupId);
      if (group === undefined) {
        const [key, label] = [groupKey(groupId), shortName(groupId, around[depth - 1])];
        const row: Row = {
          key,
          kind: "group",
          id: groupId,
          label,
          depth,
          mapIndex: -1,
          places: [],
          open: !toggled.has(key),
        };
        group = { row, children: [] };
        groups.set(groupId, group);
        siblings.push(row);
      }
      group.row.places.push(place);
      siblings = group.children;
    }
    const [key, label] = [taskKey(id), shortName(id, task?.group)];
    const open = task?.mapping == null ? undefined : toggled.has(key);
    siblings.push({ key, kind: "task", id, label, depth: around.length, mapIndex: -1, places: [place], open });
  }
  const unfold = (row: Row): Row[] => {
    if (!row.open) return [row];
    return [
      row,
      ...(row.kind === "group" ? (groups.get(row.id)?.children.flatMap(unfold) ?? []) : indexRows(row, grid.runs)),
    ];
  };
  return top.flatMap(unfold);
}

function indexRows(task: Row, runs: GridRun[]): Row[] {
  const length = Math.max(0, ...runs.map(({ indexes }) => own(indexes, task.id)?.length ?? 0));
  const more = runs.some(
    ({ mapped }) => Object.values(own(mapped, task.id) ?? {}).reduce((sum, one) => sum + one, 0) > length,
  );
  return Array.from({ length }, (_, mapIndex) => ({
    ...task,
    key: taskKey(task.id, mapIndex),
    kind: "index",
    label: `[${mapIndex}]${more && mapIndex === length - 1 ? " and more" : ""}`,
    depth: task.depth + 1,
    mapIndex,
    open: undefined,
  }));
}

/** A task may be called `constructor`. */
export const own = <T>(byTask: Record<string, T>, taskId: string): T | undefined =>
  Object.hasOwn(byTask, taskId) ? byTask[taskId] : undefined;

type Counts = Partial<Record<TaskState, number>>;

const decode = (states: Grid["states"], code = "."): TaskState | undefined => states[Number.parseInt(code, 36)];

/** The tasks at some places of a run, by state. */
export function countsAt(states: Grid["states"], run: GridRun, places: Iterable<number>): Counts {
  const counts: Counts = {};
  for (const place of places) {
    const state = decode(states, run.cells[place]);
    if (state !== undefined) counts[state] = (counts[state] ?? 0) + 1;
  }
  return counts;
}

/** Undefined where the run has nothing in that row. */
export function stateAt(
  states: Grid["states"],
  run: GridRun,
  row: Pick<Row, "kind" | "id" | "places" | "mapIndex">,
): TaskState | undefined {
  if (row.kind === "index") return decode(states, own(run.indexes, row.id)?.[row.mapIndex]);
  if (row.kind === "task") return decode(states, run.cells[row.places[0] ?? -1]);
  const counts = countsAt(states, run, row.places);
  return Object.keys(counts).length === 0 ? undefined : summedUpState(counts);
}
