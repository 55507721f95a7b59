import { isBuiltin } from "node:module";
import type { Metafile } from "esbuild";
import { BUNDLE_HOST, MAP_MARKER } from "../model/bundle-code.ts";
import { withEsbuild } from "./esbuild-service.ts";

// esbuild prints module syntax in one form, from the first column. Nothing else starts there, since template
// literals are lowered to strings and comments are indented.
const IMPORT = /^import (?:([\w$*{\P{ASCII}][^;]*?) from )?("[^"\n]+")(?: with (\{[^}]*\}))?;$/gmu;
const EXPORT_ALL = /^export \* from ("[^"\n]+");$/gm;
const EXPORT_LIST = /^export \{([^}]*)\};$/m;
const EXPORT_COMMON_JS = /^export default (.+);$/m;
const LIST_ENTRY = /("[^"]*"|[^\s,]+)(?: as ("[^"]*"|[^\s,]+))?/g;

/** The installation supplies these to a project that lacks them. */
const SUPPLIED_PACKAGE = /^(millrace$|zod($|\/))/;

const unquoted = (name: string): string => (name.startsWith('"') ? (JSON.parse(name) as string) : name);

/** `a, b as c` is `[["a", "a"], ["b", "c"]]`. */
function pairsOf(list: string): [string, string][] {
  return [...list.matchAll(LIST_ENTRY)].map(([, from = "", to = from]) => [unquoted(from), unquoted(to)]);
}

/** Each name that an import clause takes, with its local name. */
function bindingsOf(clause: string): [string, string][] {
  const named = pairsOf(/\{([^}]*)\}/.exec(clause)?.[1] ?? "");
  const byDefault = /^[^\s,*{]+/.exec(clause)?.[0];
  return byDefault ? [["default", byDefault], ...named] : named;
}

/** Takes the place of `statement` without moving a line, so that the source map stays true. */
function inPlaceOf(statement: string, text: string): string {
  return text + statement.replace(/[^\n]/g, "");
}

/**
 * Turns the module that esbuild made into a bundle's code. Imports stay where they are, so a local module that sets
 * the environment still runs before the package that is imported after it.
 */
export async function functionBody(
  module: string,
  mapJson: string,
  imports: Metafile["outputs"][string]["imports"],
): Promise<string> {
  // A package may assign to what it exports, so each use of such a name must look it up afresh.
  const live: Record<string, string> = {};
  let count = 0;

  let code = module
    .replace(IMPORT, (statement, clause: string | undefined = "", quoted: string, attributes?: string) => {
      const bindings = bindingsOf(clause);
      const specifier = unquoted(quoted);
      const fixed = isBuiltin(specifier) || SUPPLIED_PACKAGE.test(specifier);
      const namespace = /\* as (\S+)$/.exec(clause)?.[1] ?? `${BUNDLE_HOST}${count++}`;
      const names = JSON.stringify(bindings.map(([name]) => name));
      const options = attributes ? `, { with: ${attributes} }` : "";
      const declarations = [`${namespace} = await ${BUNDLE_HOST}.link(${quoted}, ${names}${options})`];
      for (const [name, local] of bindings) {
        const changes = !fixed && name !== "default" && /^[\w$]+$/.test(name);
        if (changes) live[local] = `${namespace}.${name}`;
        else declarations.push(`${local} = ${namespace}[${JSON.stringify(name)}]`);
      }
      return inPlaceOf(statement, `const ${declarations.join(", ")};`);
    })
    .replace(EXPORT_ALL, `${BUNDLE_HOST}.export(await ${BUNDLE_HOST}.link($1, []));`)
    .replace(EXPORT_COMMON_JS, `${BUNDLE_HOST}.exportCommonJs($1);`)
    .replace(EXPORT_LIST, (statement, list: string) => {
      const fields = pairsOf(list).map(([local, name]) => `[${JSON.stringify(name)}]: ${local}`);
      return inPlaceOf(statement, `${BUNDLE_HOST}.export({ ${fields.join(", ")} });`);
    });
  for (const { path, kind } of imports) {
    if (kind !== "dynamic-import" || !SUPPLIED_PACKAGE.test(path)) continue;
    code = code.replaceAll(`import("${path}")`, `${BUNDLE_HOST}.import("${path}")`);
  }

  let map = mapJson;
  if (Object.keys(live).length > 0) {
    const inlineMap = `//# sourceMappingURL=data:application/json;base64,${Buffer.from(mapJson).toString("base64")}`;
    ({ code, map } = await withEsbuild(({ transform }) =>
      transform(`${code}\n${inlineMap}`, {
        define: live,
        sourcemap: "external",
        sourcesContent: false,
      }),
    ));
  }
  const { sources, mappings } = JSON.parse(map) as { sources: string[]; mappings: string };
  return code + MAP_MARKER + JSON.stringify({ version: 3, sources: sources.map(decodeURIComponent), mappings });
}
