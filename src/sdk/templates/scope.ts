import { fromJavaScript } from "./coerce.ts";

/** What a template is rendered with. */
export interface Globals {
  /** The zone that dates are shown in. */
  zone: string;
  /** Gives an `Undefined` for a name that it does not know. */
  find(name: string): unknown;
  /** Whether the text was read from a variable, a connection or one of the DAG's constants. */
  isConfigured(text: string): boolean;
}

/** The names that a template has set, innermost first, in front of the globals. */
export class Scope {
  readonly globals: Globals;
  readonly #parent: Scope | undefined;
  readonly #names = new Map<string, unknown>();

  constructor(globals: Globals, parent?: Scope) {
    this.globals = globals;
    this.#parent = parent;
  }

  set(name: string, value: unknown): void {
    this.#names.set(name, value);
  }

  get(name: string): unknown {
    if (this.#names.has(name)) return this.#names.get(name);
    return this.#parent ? this.#parent.get(name) : this.globals.find(name);
  }

  /** A value as an expression sees it. */
  adopt(value: unknown, holder?: unknown): unknown {
    return fromJavaScript(value, this.globals.zone, holder);
  }
}
