import type { FileDescription } from "../model/spec.ts";
import { findDagFiles } from "./find-files.ts";
import { type Describe, describeDraft, type FileLoad, loadFiles } from "./load-files.ts";
import { duplicateProblem, pickOwners } from "./ownership.ts";

export interface FolderFile extends Pick<FileLoad, "file" | "bundle" | "description"> {
  /** What a second load found. Where its DAGs differ, they depend on the time or on chance. */
  second?: FileDescription;
}

/** Loads every file, and neither reads nor writes stored state. Of two files with one DAG id, the first keeps it. */
export async function loadFolder(options: {
  dagsFolder: string;
  describe: Describe;
  twice?: boolean;
}): Promise<FolderFile[]> {
  const { root, files, unreadable } = await findDagFiles(options.dagsFolder);
  const loaded: FolderFile[] = [];
  for await (const batch of loadFiles(root, files, options.describe)) {
    for (const { file, bundle, description } of batch) {
      const again = options.twice && bundle && description.dags.length > 0;
      loaded.push({
        file,
        bundle,
        description,
        ...(again && { second: await describeDraft(bundle, options.describe) }),
      });
    }
  }

  const claims = loaded.flatMap(({ file, description }) =>
    description.dags.map(({ id, place }) => ({ dagId: id, file, place })),
  );
  const owners = pickOwners(claims, new Map());
  for (const { file, description } of loaded) {
    for (const { id, place } of description.dags) {
      description.problems.push(...duplicateProblem({ dagId: id, file, place }, owners));
    }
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
