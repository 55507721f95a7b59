import { relatives, type TaskNode, teardownsOf } from "../../rules/dag-graph.ts";
import { listNames } from "../../rules/phrases.ts";
import type { RunSample } from "./run-sample.ts";

/** Work that succeeded, but that a failed task may need done again. Only a person can tell whether it does. */
export interface Redo {
  advice: string;
  /** The tasks to clear with all below them. */
  from: string[];
}

const idsOf = (nodes: TaskNode[]): string[] => nodes.map(({ spec }) => spec.id);

export function tornDownSetups(run: RunSample, { setups }: TaskNode): TaskNode[] {
  return setups.filter((setup) => teardownsOf(setup).some((teardown) => run.taskAt(teardown).own.success > 0));
}

/** A check that runs again by itself judges the same data. */
function beforeChecks(run: RunSample): Redo | undefined {
  const checks = run
    .cells()
    .filter(({ record }) => record.state === "failed" && record.report?.checks?.some(({ ok }) => !ok))
    .map(({ task }) => task.node);
  const sources = [...relatives(checks, "upstream")].filter(({ upstream }) => upstream.length === 0);
  if (sources.length === 0) return undefined;
  const names = listNames(idsOf([...new Set(checks)]));
  return { advice: `If ${names} found bad data, make that again first:`, from: idsOf(sources) };
}

/** A setup that runs again starts empty. */
function beforeTeardowns(run: RunSample): Redo | undefined {
  const failed = run.graph.nodes.filter((node) => run.taskAt(node).own.failed > 0);
  const setups = new Set(failed.flatMap((node) => tornDownSetups(run, node)));
  const done = [...relatives(failed, "upstream")].filter(
    (node) => node.spec.kind !== "empty" && node.setups.some((setup) => setups.has(setup)),
  );
  if (done.length === 0) return undefined;
  const advice = `If the teardown removed what ${listNames(idsOf(done))} made, start again from the setup:`;
  return { advice, from: idsOf([...setups]) };
}

export function redoOf(run: RunSample): Redo | undefined {
  return beforeChecks(run) ?? beforeTeardowns(run);
}
