import { SourceMap, type SourceMapPayload } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

type Translate = (line: number, column: number) => string | undefined;

const BUNDLE_PLACE = /([^\s(]+\.millrace-bundle):(\d+):(\d+)/g;
const translations = new Map<string, Translate>();

/** Wraps whatever formats stacks now, so that a stack looks as it would without us. */
function installFormatter(): void {
  const format = Error.prepareStackTrace;
  Error.prepareStackTrace = (error, frames) => {
    const stack: unknown = format ? format(error, frames) : [String(error), ...frames].join("\n    at ");
    if (typeof stack !== "string") return stack;
    return stack.replace(
      BUNDLE_PLACE,
      (place, name: string, line: string, column: string) =>
        translations.get(name)?.(Number(line), Number(column)) ?? place,
    );
  };
}

/**
 * Makes stacks name the user's files. The map is parsed only when a stack needs it, where `--enable-source-maps`
 * would parse that of every package. Returns the name that the bundle's script must have,
 * in which the code starts on the second line.
 */
export function mapStacks(hash: string, mapJson: string, dagsFolder: string): string {
  if (translations.size === 0) installFormatter();
  const name = `${hash}.millrace-bundle`;
  let map: SourceMap | undefined;
  translations.set(name, (line, column) => {
    map ??= new SourceMap(JSON.parse(mapJson) as SourceMapPayload);
    const entry = map.findEntry(line - 2, column - 1);
    if (!("originalSource" in entry) || entry.generatedLine !== line - 2) return undefined;
    return `${join(dagsFolder, entry.originalSource)}:${entry.originalLine + 1}:${entry.originalColumn + 1}`;
  });
  return name;
}

/** The script's last line, by which a debugger finds the user's files. */
export function debuggerMap(mapJson: string, dagsFolder: string): string {
  const map = JSON.parse(mapJson) as SourceMapPayload;
  const sources = map.sources.map((source) => pathToFileURL(join(dagsFolder, source)).href);
  const json = JSON.stringify({ ...map, version: 3, sources, mappings: `;${map.mappings}` });
  return `\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(json).toString("base64")}`;
}
