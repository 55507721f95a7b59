import { messageOf } from "../../model/errors.ts";
import type { DagSpec, FileDescription, LoadProblem } from "../../model/spec.ts";
import { isTemplate } from "../../sdk/templates/renderer.ts";

/** Fills in the names that templates lack, and returns their syntax errors. */
async function readTemplates(dag: DagSpec, file: string): Promise<LoadProblem[]> {
  const problems: LoadProblem[] = [];
  const templated = dag.tasks.filter((task) => Object.values(task.templates).some(isTemplate));
  if (templated.length === 0) return problems;
  const { unknownNames } = await import("../../sdk/templates/unknown-names.ts");
  for (const task of templated) {
    for (const [field, source] of Object.entries(task.templates).filter(([, text]) => isTemplate(text))) {
      try {
        const found = unknownNames(source, dag.macros).map((unknown) => ({ field, ...unknown }));
        if (found.length > 0) task.unknownNames = [...(task.unknownNames ?? []), ...found];
      } catch (error) {
        const message = `task "${task.id}": its ${field} has a ${messageOf(error)}`;
        const place = task.place ?? { file, line: null, column: null };
        problems.push({ place, dagId: dag.id, message, sourceLine: null });
      }
    }
  }
  return problems;
}

/** A pass of its own, so that a file without templates loads no parser. */
export async function checkTemplates(description: FileDescription, file: string): Promise<FileDescription> {
  const problems = (await Promise.all(description.dags.map((dag) => readTemplates(dag, file)))).flat();
  const dags = description.dags.filter(({ id }) => !problems.some(({ dagId }) => dagId === id));
  return { ...description, dags, problems: [...description.problems, ...problems] };
}
