import "./state.css";
import type { ReactNode } from "react";
import { TASK_STATES } from "../../src/model/states.ts";
import type { TaskState } from "../api/types.ts";
import { number, words } from "./format.ts";

/** The tile that stands for a state everywhere. It is for the eye: put the state's name beside it, or use `named`. */
export function Tile({ state, named }: { state: TaskState; named?: boolean }): ReactNode {
  if (!named) return <i className="tile" data-state={state} />;
  return <i className="tile" data-state={state} role="img" aria-label={words(state)} title={words(state)} />;
}

export function State({ state }: { state: TaskState }): ReactNode {
  return (
    <span className="state">
      <Tile state={state} />
      {words(state)}
    </span>
  );
}

export function StateCounts({ counts }: { counts: Partial<Record<TaskState, number>> }): ReactNode {
  return (
    <span className="state-counts">
      {TASK_STATES.filter((state) => counts[state]).map((state) => (
        <span key={state} className="state">
          <Tile state={state} />
          {number(counts[state] ?? 0)} {words(state)}
        </span>
      ))}
    </span>
  );
}
