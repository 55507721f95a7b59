import type { DagSpec, TaskSpec } from "../../model/spec.ts";
import type { Span } from "../terminal.ts";
import { traitsOf } from "./task-traits.ts";

/** Nobody can follow more lines than these. */
const MOST_LANES = 16;

/** A line that runs down the page, with the tasks that it has yet to reach. */
type Lane = Set<string> | undefined;

/** By side of the row's focus, for a lane that goes on and for one that ends. */
const JOINTS = { left: ["├", "╰"], right: ["┤", "╯"], between: ["┼", "┴"] } as const;

/** One row: a bar from each of the `joined` lanes to `focus`. It passes behind the others. */
function row(lanes: Lane[], joined: number[], focus: number, mark: string): string {
  const [first, last] = [Math.min(focus, ...joined), Math.max(focus, ...joined)];
  const cells = Array.from({ length: Math.max(lanes.length, last + 1) }, (_, column) => {
    const filler = column >= first && column < last ? "─" : " ";
    if (column === focus) return mark + filler;
    if (!joined.includes(column)) return (lanes[column] ? "│" : filler) + filler;
    return JOINTS[column === first ? "left" : column === last ? "right" : "between"][lanes[column] ? 0 : 1] + filler;
  });
  return cells.join("").trimEnd();
}

const isSame = (a: Lane, b: Set<string>): boolean => a?.size === b.size && [...b].every((id) => a.has(id));

/** The drawing's rows, each with its task if it has one. Undefined for a graph that is too wide. */
function draw(tasks: TaskSpec[]): [string, TaskSpec?][] | undefined {
  const downstream = new Map(tasks.map(({ id }) => [id, new Set<string>()]));
  for (const { id, upstream } of tasks) for (const from of upstream) downstream.get(from)?.add(id);
  const lanes: Lane[] = [];
  const rows: [string, TaskSpec?][] = [];
  for (const task of tasks) {
    const joined = lanes.flatMap((lane, column) => (lane?.delete(task.id) ? [column] : []));
    for (const column of joined) if (lanes[column]?.size === 0) lanes[column] = undefined;
    const column = joined.find((at) => !lanes[at]) ?? [...lanes, undefined].findIndex((lane) => !lane);
    if (column >= MOST_LANES) return undefined;
    // Straight below another task, it would seem to follow that.
    if (!joined.includes(column) && rows.at(-1)?.[0][column * 2] === "●") rows.push([row(lanes, [], column, " ")]);
    rows.push([row(lanes, joined, column, "●"), task]);

    const own = downstream.get(task.id);
    if (!own?.size) continue;
    // Lines to the same tasks run together, so that a wide fan needs only two.
    const twin = lanes.findIndex((lane) => isSame(lane, own));
    const [kept, ended] = twin < 0 ? [column, -1] : [Math.min(twin, column), Math.max(twin, column)];
    lanes[kept] = own;
    if (ended < 0) continue;
    lanes[ended] = undefined;
    rows.push([row(lanes, [ended], kept, "├")]);
  }
  return rows;
}

/** A task on each line, below those that it waits for. */
export function textGraph({ tasks }: DagSpec): Span[][] {
  const named = (task: TaskSpec): Span[] => [task.id, ["dim", traitsOf(task) && `  (${traitsOf(task)})`]];
  const rows = draw(tasks);
  if (rows === undefined) {
    return tasks.map((task) => [...named(task), task.upstream.length > 0 ? `  ← ${task.upstream.join(", ")}` : ""]);
  }
  const width = rows.reduce((most, [lines]) => Math.max(most, lines.length), 0);
  return rows.map(([lines, task]) => (task ? [["cyan", lines.padEnd(width + 2)], ...named(task)] : [["cyan", lines]]));
}
