import { isAbsolute, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Place } from "../model/spec.ts";

// The folder that holds all our code: src/ when run from source, and the flat dist/ when built.
const OWN_FOLDER = fileURLToPath(new URL(import.meta.url.endsWith(".ts") ? ".." : ".", import.meta.url));

const FRAME = /^\s+at (?:async )?(?:((?:file:|\/).*):(\d+):(\d+)|.*? \((.*):(\d+):(\d+)\))$/;

function frameOf(line: string): (Place & { file: string }) | null {
  const [, ...found] = FRAME.exec(line) ?? [];
  const [file, row, column] = found.filter((part) => part !== undefined);
  if (file === undefined) return null;
  return { file: file.startsWith("file:///") ? fileURLToPath(file) : file, line: Number(row), column: Number(column) };
}

/** The innermost frame in the user's own files: not ours, Node's or a package's. */
export function placeIn(stack: string, dagsFolder: string): Place | null {
  for (const line of stack.split("\n")) {
    const frame = frameOf(line);
    if (frame === null || !isAbsolute(frame.file) || frame.file.startsWith(OWN_FOLDER)) continue;
    const parts = relative(dagsFolder, frame.file).split(sep);
    if (!parts.includes("node_modules")) return { ...frame, file: parts.join("/") };
  }
  return null;
}

/** Leaves out our frames and those of Node's internals. */
export function withoutOwnFrames(stack: string): string {
  const isOwn = (line: string): boolean =>
    /^\s+at .*\bnode:(internal\/|async_hooks)/.test(line) || frameOf(line)?.file.startsWith(OWN_FOLDER) === true;
  return stack
    .split("\n")
    .filter((line) => !isOwn(line))
    .join("\n");
}
