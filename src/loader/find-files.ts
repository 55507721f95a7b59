import { type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { YAML_DAG } from "../model/bundle-code.ts";
import { errorCode, UserError } from "../model/errors.ts";
import type { LoadProblem } from "../model/spec.ts";
import { diskText, isAbsence } from "../sdk/disk-text.ts";

export const IGNORE_FILE = ".millraceignore";

const CODE = /\.m?[jt]s$/;
const NOT_A_DAG_FILE = /\.(test|spec|test-d|d)\.m?[jt]s$/;
const NEVER_LOADED = /^[._]|^node_modules$/;

/** Whether a `.millraceignore` lists a path. A folder's ends in `/`. */
type Ignores = (path: string) => boolean;

export interface FoundFiles {
  /** The DAG folder with its links resolved. */
  root: string;
  /** Relative to `root`, in order. */
  files: string[];
  /** The folders that were searched: `""`, `"team/"`. */
  folders: string[];
  /** One for each folder that could not be read, whose files may well be there. */
  unreadable: LoadProblem[];
}

export function isDagFileName(name: string): boolean {
  return YAML_DAG.test(name) || (CODE.test(name) && !NOT_A_DAG_FILE.test(name));
}

function rootOf(dagsFolder: string): string {
  const wayOut = `Name the right one with --dags or MILLRACE_DAGS, or start a project with "millrace init".`;
  const stats = statSync(dagsFolder, { throwIfNoEntry: false });
  if (stats?.isDirectory()) return realpathSync(dagsFolder);
  const fault = stats ? "is a file, not a folder" : "does not exist";
  throw new UserError(`The DAG folder ${resolve(dagsFolder)} ${fault}. ${wayOut}`, "not_found");
}

/** What an entry is once links are followed. Undefined for a link that leads nowhere. */
function followed(entry: Dirent, path: string): Pick<Dirent, "isFile" | "isDirectory"> | undefined {
  try {
    return entry.isSymbolicLink() ? statSync(path) : entry;
  } catch (error) {
    if (isAbsence(error)) return undefined;
    throw error;
  }
}

async function withIgnoreFile(root: string, folder: string, outer: Ignores): Promise<Ignores> {
  const { default: ignore } = await import("ignore");
  const rules = ignore({ ignorecase: false }).add(diskText(root, folder + IGNORE_FILE) ?? "");
  return (path) => {
    const { ignored, unignored } = rules.test(path.slice(folder.length));
    return ignored || (!unignored && outer(path));
  };
}

export async function findDagFiles(dagsFolder: string): Promise<FoundFiles> {
  const found: FoundFiles = { root: rootOf(dagsFolder), files: [], folders: [], unreadable: [] };
  const visited = new Set<string>();
  // Links wait until all real folders are searched, so that a folder with two names goes by its own.
  const linked: (() => Promise<void>)[] = [];

  async function search(folder: string, real: string, outer: Ignores): Promise<void> {
    if (visited.has(real)) return;
    visited.add(real);
    const entries = readdirSync(real, { withFileTypes: true });
    found.folders.push(folder);
    const hasRules = entries.some(({ name }) => name === IGNORE_FILE);
    const ignores = hasRules ? await withIgnoreFile(found.root, folder, outer) : outer;
    for (const entry of entries) {
      if (NEVER_LOADED.test(entry.name)) continue;
      const path = folder + entry.name;
      const absolute = join(real, entry.name);
      const target = followed(entry, absolute);
      if (target?.isFile()) {
        if (isDagFileName(entry.name) && !ignores(path)) found.files.push(path);
      } else if (target?.isDirectory() && !ignores(`${path}/`)) {
        if (entry.isSymbolicLink()) linked.push(() => searchInner(`${path}/`, realpathSync(absolute), ignores));
        else await searchInner(`${path}/`, absolute, ignores);
      }
    }
  }

  async function searchInner(folder: string, real: string, ignores: Ignores): Promise<void> {
    try {
      await search(folder, real, ignores);
    } catch (error) {
      if (isAbsence(error)) return;
      const code = errorCode(error);
      if (code !== "EACCES") throw error;
      const message = `this folder cannot be read (${code}). Allow it, or list it in ${IGNORE_FILE}.`;
      const place = { file: folder, line: null, column: null };
      found.unreadable.push({ place, dagId: null, message, sourceLine: null });
    }
  }

  await search("", found.root, () => false);
  for (const follow of linked) await follow();
  found.files.sort();
  return found;
}
