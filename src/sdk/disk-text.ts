import { readdirSync, readFileSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { errorCode } from "../model/errors.ts";

const ABSENT = new Set(["ENOENT", "ENOTDIR", "EISDIR", "ELOOP"]);

export function isAbsence(error: unknown): boolean {
  return ABSENT.has(errorCode(error));
}

/** What bytes that are not UTF-8 are read as. */
export const UNDECODED = "\uFFFD";

/** How a file is named in bundles and messages, on every system. */
export function pathIn(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, "/");
}

/**
 * A file's text without BOM and CRs, or null when there is none.
 * A path that ends in `/` gives the folder's names, one on each line.
 */
export function diskText(folder: string, path: string): string | null {
  const absolute = resolve(folder, path);
  try {
    if (path.endsWith("/")) return readdirSync(absolute).sort().join("\n");
    return new TextDecoder().decode(readFileSync(absolute)).replace(/\r\n?/g, "\n");
  } catch (error) {
    if (isAbsence(error)) return null;
    throw error;
  }
}
