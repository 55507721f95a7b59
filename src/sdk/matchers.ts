import type { MatcherSpec } from "../model/spec.ts";

/** Tells an error class, old style or new, from a predicate. */
export function isClass(matcher: object & { prototype?: unknown }): boolean {
  return matcher === Error || matcher.prototype instanceof Error || /^class\b/.test(String(matcher));
}

/** The names of the classes from `prototype` up, but for `Object`. */
export function classNames(prototype: object | null): string[] {
  const names: string[] = [];
  for (let at = prototype; at !== null && at !== Object.prototype; at = Object.getPrototypeOf(at)) {
    names.push(at.constructor?.name);
  }
  return names;
}

export function matcherSpec(matcher: string | { name: string; prototype?: object }): MatcherSpec {
  if (typeof matcher === "string") return { kind: "name", name: matcher };
  if (!isClass(matcher)) return { kind: "predicate", name: matcher.name };
  return { kind: "class", name: matcher.name, ancestors: classNames(matcher.prototype ?? null).slice(1) };
}
