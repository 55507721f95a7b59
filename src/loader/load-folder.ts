import { findDagFiles } from "./find-files.ts";
import { type Describe, type FileLoad, loadFiles, withSourceLines } from "./load-files.ts";
import { duplicateProblem, pickOwners } from "./ownership.ts";

export type FolderFile = Pick<FileLoad, "file" | "bundle" | "description">;

/** Loads every file, and neither reads nor writes stored state. Of two files with one DAG id, the first keeps it. */
export async function loadFolder(options: { dagsFolder: string; describe: Describe }): Promise<FolderFile[]> {
  const { root, files, unreadable } = await findDagFiles(options.dagsFolder);
  const loaded: FolderFile[] = [];
  for await (const batch of loadFiles(root, files, options.describe)) {
    for (const { file, bundle, description } of batch) loaded.push({ file, bundle, description });
  }

  const claims = loaded.flatMap(({ file, description }) =>
    description.dags.map(({ id, place }) => ({ dagId: id, file, place })),
  );
  const owners = pickOwners(claims, new Map());
  for (const { file, bundle, description } of loaded) {
    const lost = description.dags.flatMap(({ id, place }) => duplicateProblem({ dagId: id, file, place }, owners));
    description.problems.push(...withSourceLines(lost, bundle?.sources ?? {}));
    description.dags = description.dags.filter(({ id }) => owners.get(id) === file);
  }
  for (const problem of unreadable) {
    loaded.push({
      file: problem.place.file,
      bundle: null,
      description: { dags: [], listeners: [], problems: [problem] },
    });
  }
  return loaded;
}
