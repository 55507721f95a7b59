import { join } from "node:path";
import { z } from "zod";
import { messageOf } from "../model/errors.ts";
import type { Limits } from "../model/limits.ts";
import { type FileDescription, LISTENER_EVENTS } from "../model/spec.ts";
import type { DagDefinition } from "../sdk/definition.ts";
import { aFunction } from "../sdk/schema/values.ts";
import { checkNotifiers } from "./describe/check-notifiers.ts";
import { dagSpec } from "./describe/dag-spec.ts";
import { Problems } from "./describe/problems.ts";
import { findDag, type LoadedFile } from "./loaded-file.ts";

const listenerSchema = z.strictObject(
  Object.fromEntries(LISTENER_EVENTS.map((event) => [event, aFunction.optional()])),
);

/** Checks all that a file defines. This loads zod and the schemas, so import it only when it is needed. */
export function describeFile(loaded: LoadedFile, limits: Limits): FileDescription {
  const description: FileDescription = { dags: [], listeners: [], problems: [...loaded.failures] };
  const problemsOf = ({ id }: DagDefinition): Problems => new Problems(loaded, typeof id === "string" ? id : null);

  for (const dag of loaded.dags) {
    const problems = problemsOf(dag);
    const first = findDag(loaded, dag.id);
    if (first !== dag) {
      const { file, line } = problems.placeOf(first);
      // With no id, so that it does not count against the DAG that keeps the id.
      const duplicate = new Problems(loaded, null);
      duplicate.add(dag, `the DAG at ${file}:${line} already has this id. Give one of them another.`);
      description.problems.push(...duplicate.list);
      continue;
    }
    try {
      const spec = dagSpec(dag, limits, problems);
      if (spec !== undefined) description.dags.push(spec);
    } catch (error) {
      // The user's own schemas and kinds run here.
      problems.add(dag, `it could not be checked: ${messageOf(error)}`);
    }
    description.problems.push(...problems.list);
  }

  for (const dag of loaded.unexported) {
    const problems = problemsOf(dag);
    // One that another file declares was only imported, to wait for it or trigger it.
    if (!dag.site.stack?.includes(`${join(loaded.dagsFolder, loaded.file)}:`)) continue;
    problems.add(dag, "it is not exported, so it would never run. Write `export const` in front of it.");
    description.problems.push(...problems.list);
  }

  for (const definition of loaded.listeners) {
    const problems = new Problems(loaded, null);
    const checked = problems.check(definition, listenerSchema, definition.listener);
    checkNotifiers(definition, definition.listener, problems);
    const isSound = problems.list.length === 0;
    // A bad one keeps its position, by which the others are called.
    description.listeners.push(LISTENER_EVENTS.filter((event) => isSound && checked?.[event] !== undefined));
    description.problems.push(...problems.list);
  }
  return description;
}
