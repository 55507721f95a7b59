import { UserError } from "../model/errors.ts";
import { isPastLimit } from "./carried-files.ts";
import { type DagDefinition, definitionOf, listOf } from "./definition.ts";
import type { Dependency } from "./handles.ts";
import { callerOf } from "./site.ts";

/** Undefined when every list is empty, which leaves nothing to join. */
function dagOf(operator: string, steps: readonly Dependency[]): DagDefinition | undefined {
  const ends = steps.flat();
  for (const end of ends) {
    const definition = definitionOf(end);
    if (definition !== undefined && "dag" in definition) return definition.dag;
  }
  if (ends.length === 0) return undefined;
  throw new UserError(`${operator} got no task or group. Pass the handles that task() and group() return, not ids.`);
}

/**
 * Makes each step wait for the one before: `chain(a, [b, c], d)`.
 * Two lists side by side are joined pair by pair, so they must be equally long. An empty list is passed over.
 */
export function chain(...steps: Dependency[]): void {
  const dag = dagOf("chain", steps);
  if (dag === undefined || isPastLimit(dag)) return;
  const site = callerOf(chain);
  const join = (from: unknown, to: unknown): void => {
    dag.edges.push({ operator: "chain", from: [from].flat(), to: [to].flat(), site });
  };
  const filled = steps.filter((step) => !Array.isArray(step) || step.length > 0);
  for (let index = 1; index < filled.length; index++) {
    const [from, to] = [filled[index - 1], filled[index]];
    if (!Array.isArray(from) || !Array.isArray(to)) join(from, to);
    else if (from.length === to.length) for (const [at, end] of from.entries()) join(end, to[at]);
    else {
      const message =
        `chain joins neighbouring lists pair by pair, but got one of ${from.length} and one of ${to.length}. ` +
        "To make each of the second wait for all of the first, use crossDownstream.";
      dag.mistakes.push({ site, message });
    }
  }
}

/** Makes each of `to` wait for all of `from`. */
export function crossDownstream(from: Dependency, to: Dependency): void {
  const operator = "crossDownstream";
  const dag = dagOf(operator, [from, to]);
  if (dag === undefined || isPastLimit(dag)) return;
  dag.edges.push({ operator, from: listOf(from), to: listOf(to), site: callerOf(crossDownstream) });
}
