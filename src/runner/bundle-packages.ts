import { createRequire, Module } from "node:module";
import { fileURLToPath } from "node:url";
import { messageOf, UserError } from "../model/errors.ts";
import { lazy } from "../model/system/lazy.ts";
import { didYouMean } from "../model/text/nearest-name.ts";

export type Namespace = Record<string, unknown>;
type Import = (specifier: string, options?: ImportCallOptions) => Promise<Namespace>;

/** How a bundle reaches what is not in it. */
export interface Packages {
  import: Import;
  /** For an import statement: refuses a name that the package does not export, as Node would. */
  link(specifier: string, names: string[], options?: ImportCallOptions): Promise<Namespace>;
  require: NodeJS.Require;
}

const ZOD = /^zod($|\/)/;
const INSTALLATION = fileURLToPath(import.meta.url);

/**
 * Evaluates an expression as if it were written in `filename`, so that its `import()` resolves from there.
 * The documented ways to that print a warning (`vm`) or cost each process a thread (`module.register`);
 * `_compile` is what every require hook stands on.
 */
export function evaluateAt(filename: string, expression: string): unknown {
  const module = new Module(filename) as Module & { _compile(code: string, filename: string): void };
  module._compile(`"use strict"; module.exports = ${expression}`, filename);
  return module.exports;
}

function importFrom(filename: string): Import {
  return evaluateAt(filename, "(specifier, options) => import(specifier, options)") as Import;
}

/** The package that `specifier` names, if `error` says that it is not installed. */
function missingPackage(error: unknown, specifier: string): string | undefined {
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0];
  const missing = /^Cannot find (?:package|module) '([^']+)'/.exec(messageOf(error))?.[1];
  return !specifier.startsWith(".") && (missing === name || missing === specifier) ? name : undefined;
}

/** `millrace` is always this installation. Other packages are the project's, as seen from `filename`. */
export function packagesFor(filename: string, sdk: Namespace): Packages {
  const projectImport = lazy(() => importFrom(filename));
  const projectRequire = createRequire(filename);

  const load: Import = async (specifier, options) => {
    if (specifier === "millrace") return sdk;
    try {
      return await projectImport()(specifier, options);
    } catch (error) {
      const name = missingPackage(error, specifier);
      if (name === undefined) throw error;
      if (ZOD.test(specifier)) return importFrom(INSTALLATION)(specifier);
      throw new UserError(
        `the package "${name}" is not installed. Run "npm install ${name}" in the DAG folder's project, on every machine that runs its tasks.`,
      );
    }
  };

  const require = (specifier: string): unknown => {
    if (specifier === "millrace") return sdk;
    try {
      return projectRequire(specifier);
    } catch (error) {
      // Left as Node threw it: code that requires an optional package looks at the error's code.
      if (!ZOD.test(specifier) || missingPackage(error, specifier) === undefined) throw error;
      return createRequire(INSTALLATION)(specifier);
    }
  };

  return {
    import: load,
    require: Object.assign(require, projectRequire),
    async link(specifier, names, options) {
      const namespace = await load(specifier, options);
      const absent = names.find((name) => !(name in namespace));
      if (absent === undefined) return namespace;
      const wayOut =
        absent in Object(namespace.default)
          ? ` Import its default export, and take "${absent}" from that.`
          : didYouMean(absent, Object.keys(namespace));
      throw new UserError(`"${specifier}" has no export named "${absent}".${wayOut}`);
    },
  };
}
