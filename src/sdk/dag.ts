import type { JsonObject } from "../model/spec.ts";
import { scopeOf } from "./builder.ts";
import type { DagOptions } from "./dag-options.ts";
import { type DagDefinition, uncollectedDags, withDefinition } from "./definition.ts";
import type { Dag } from "./scope.ts";
import { callerOf } from "./site.ts";

/**
 * Declares a DAG. Add tasks with its methods, and export it from a file in the DAG folder.
 *
 * @example
 * export const orders = dag("orders", { schedule: "@daily" });
 * const extract = orders.task("extract", () => [1, 2, 3]);
 * orders.task("load", { inputs: { rows: extract } }, ({ inputs }) => inputs.rows.length);
 */
export function dag<Params = JsonObject>(id: string, options?: DagOptions<Params>): Dag<Params> {
  const definition: DagDefinition = {
    type: "dag",
    id,
    options: options ?? {},
    tasks: [],
    surplusTasks: 0,
    groups: [],
    edges: [],
    mistakes: [],
    site: callerOf(dag),
  };
  uncollectedDags.push(definition);
  return withDefinition({ dagId: id, ...scopeOf(definition, null) }, definition) as Dag<Params>;
}
