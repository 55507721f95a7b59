/**
 * A bundle's code is the body of an async function, not a module: a function needs no file and no loader hook,
 * and is freed when dropped. It is given `require` and a `BundleHost` under this name.
 */
export const BUNDLE_HOST = "__millrace";

/** Starts the code's last line, which is its source map as JSON. */
export const MAP_MARKER = "\n//# ";

/** What stands in for a module's syntax. */
export interface BundleHost {
  /** An import statement that takes `names`. */
  link(specifier: string, names: string[], options?: ImportCallOptions): Promise<unknown>;
  /** An `import()` of a package that the project need not have. */
  import(specifier: string, options?: ImportCallOptions): Promise<unknown>;
  export(values: object): void;
  /** The `module.exports` of a DAG file that is written as CommonJS. */
  exportCommonJs(value: unknown): void;
  /** The `import.meta` of a file, by its path in the DAG folder. */
  meta(file: string): { url: string; filename: string; dirname: string };
}

/** The bundle of such a file has no code, only its source. */
export const YAML_DAG = /\.dag\.ya?ml$/i;
