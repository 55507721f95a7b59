import { UserError } from "../../model/errors.ts";
import { didYouMean } from "../../model/text/nearest-name.ts";

/** A template that cannot be read, or cannot be rendered with this run's values. */
export class TemplateError extends UserError {}

/** A name that has no value. Only `default` and `is defined` accept it; any other use throws its message. */
export class Undefined {
  readonly message: string;

  constructor(message: string) {
    this.message = message;
  }
}

export function defined(value: unknown): unknown {
  if (value instanceof Undefined) throw new TemplateError(value.message);
  return value ?? null;
}

/** A whole number that Python would print as `2.0`. Fractions are plain numbers. */
export class Float {
  readonly value: number;

  constructor(value: number) {
    this.value = value;
  }
}

export function float(value: number): Float | number {
  return Number.isInteger(value) ? new Float(value) : value;
}

/** Prints in round brackets, as `IN {{ ids | tuple }}` needs. */
export class Tuple extends Array<unknown> {}

export type Keywords = Map<string, unknown>;

/** The only thing that a template can call. */
export class Callable {
  readonly run: (args: unknown[], keywords: Keywords) => unknown;
  /** A macro written in the template takes the author's text as such. Anything else takes values. */
  readonly takesText: boolean;
  /** A class's own functions, as in `datetime.now()`. */
  readonly members: Record<string, Callable>;

  constructor(run: Callable["run"], takesText = false, members: Callable["members"] = {}) {
    this.members = members;
    this.run = run;
    this.takesText = takesText;
  }
}

/** A function, with its parameters' Python names separated by spaces. */
export type Builtin<Self = unknown> = [parameters: string, run: (self: Self, ...args: unknown[]) => unknown];

/** Puts keyword arguments in their places. */
export function inOrder(name: string, parameters: string[], args: unknown[], keywords: Keywords): unknown[] {
  if (args.length > parameters.length) {
    throw new TemplateError(`${name}(${parameters.join(", ")}) was given ${args.length} arguments.`);
  }
  const ordered = [...args];
  for (const [key, value] of keywords) {
    const index = parameters.indexOf(key);
    if (index < 0) throw new TemplateError(`${name}() has no argument "${key}".${didYouMean(key, parameters)}`);
    ordered[index] = value;
  }
  return ordered;
}

export function builtin(name: string, parameters: string, run: (...args: unknown[]) => unknown): Callable {
  if (parameters === "*") return new Callable((args, keywords) => run(args, keywords));
  const names = parameters.split(" ").filter(Boolean);
  return new Callable((args, keywords) => run(...inOrder(name, names, args, keywords)));
}

/** Looks only at a table's own entries, so that `constructor` and its kin find nothing. */
export function own<T>(table: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

export function method<Self>(table: Record<string, Builtin<Self>>, name: string, self: Self): Callable | undefined {
  const [parameters, run] = own(table, name) ?? [];
  return run && builtin(name, parameters ?? "", (...args) => run(self, ...args));
}

/** An object whose members are worked out when they are asked for, such as `var.value`. */
export class Lookup {
  readonly find: (name: string) => unknown;

  constructor(find: Lookup["find"]) {
    this.find = find;
  }
}

/** The one object that `{% set ns.total = ... %}` may change. */
export class Namespace extends Map<unknown, unknown> {}
