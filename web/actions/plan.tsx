import "./actions.css";
import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { instanceName } from "../../src/model/runs.ts";
import type { Freshness } from "../api/live.ts";
import type { Plan, RunSummary } from "../api/types.ts";
import { highlight } from "../grid/highlights.ts";
import { Checkbox } from "../parts/controls.tsx";
import { Loaded, Notice } from "../parts/feedback.tsx";
import { count, number, runDate } from "../parts/format.ts";
import { setQuery } from "../parts/router.tsx";
import { Tile } from "../parts/state.tsx";
import { RunDate, useZone } from "../parts/time.tsx";

const MOST_RUNS = 30;
const MOST_INSTANCES = 60;

/** What a clear or a mark starts from: a cell, or with no task a whole run. */
export interface Subject {
  run: RunSummary;
  task?: { taskId: string; mapIndex: number };
}

export const closeDialog = (): void => setQuery({ do: null });

export const sizeOf = (plan: Plan | undefined): number =>
  plan?.runs.reduce((sum, { instances }) => sum + instances.length, 0) ?? 0;

export function useSubjectName({ run, task }: Subject): string {
  const date = runDate(run.logicalDate, useZone());
  return task ? `${instanceName(task)}, ${date}` : `run ${date}`;
}

export const selectionOf = ({ run, task }: Subject): { runIds: string[]; tasks?: NonNullable<Subject["task"]>[] } => ({
  runIds: [run.runId],
  tasks: task && [task],
});

export const livePlan = ({ run }: Subject): Freshness<Plan> & { keep: true } => ({
  keep: true,
  restMs: 500,
  changed: ({ runKeys }, plan) => runKeys.includes(run.key) || plan.runs.some(({ key }) => runKeys.includes(key)),
});

const SCOPE = {
  past: "Past",
  future: "Future",
  upstream: "Upstream",
  downstream: "Downstream",
  onlyFailed: "Only Failed",
};
type Scope = Partial<Record<keyof typeof SCOPE, boolean>>;

/** The boxes that widen or narrow a selection. Those in `initial` are offered. */
export function useScope<Offered extends Scope>(initial: Offered): [Offered, ReactNode] {
  const [scope, setScope] = useState(initial);
  const boxes = (
    <fieldset className="scope" aria-label="What to include">
      {(Object.keys(scope) as (keyof Scope)[]).map((name) => (
        <Checkbox
          key={name}
          label={SCOPE[name]}
          checked={scope[name]}
          onChange={({ target }) => setScope({ ...scope, [name]: target.checked })}
        />
      ))}
    </fieldset>
  );
  return [scope, boxes];
}

/** Lists what would change, and highlights it in the grid for as long as it is shown. */
export function PlanPreview({ query }: { query: UseQueryResult<Plan> }): ReactNode {
  useEffect(() => {
    highlight(query.data);
    return () => highlight(undefined);
  }, [query.data]);
  return (
    <Loaded query={query}>
      {(plan) => (
        <div className="plan" aria-live="polite" aria-busy={query.isPlaceholderData}>
          {plan.warnings.map(({ code, message }) => (
            <Notice key={code} tone={code === "cannot_recover" ? "danger" : "warning"}>
              {message}
            </Notice>
          ))}
          {plan.emptyBecause !== null ? (
            <Notice tone="info">{plan.emptyBecause}</Notice>
          ) : (
            <h3>
              {count(sizeOf(plan), "task instance")} in {count(plan.runs.length, "run")}
            </h3>
          )}
          {plan.runs.slice(0, MOST_RUNS).map(({ key, logicalDate, instances }) => (
            <div key={key} className="plan-run">
              <RunDate at={logicalDate} />
              <ul>
                {instances.slice(0, MOST_INSTANCES).map((instance) => (
                  <li key={instanceName(instance)}>
                    <Tile state={instance.state} named />
                    {instanceName(instance)}
                  </li>
                ))}
                {instances.length > MOST_INSTANCES && (
                  <li className="muted">and {number(instances.length - MOST_INSTANCES)} more</li>
                )}
              </ul>
            </div>
          ))}
          {plan.runs.length > MOST_RUNS && (
            <p className="muted">and {count(plan.runs.length - MOST_RUNS, "later run")}</p>
          )}
        </div>
      )}
    </Loaded>
  );
}
