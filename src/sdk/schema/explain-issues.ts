import type { z } from "zod";
import { didYouMean } from "../../model/text/nearest-name.ts";
import { valueAt } from "../definition.ts";
import { shown } from "../shown.ts";
import { wayOutOf } from "./misplaced-options.ts";

type Path = readonly PropertyKey[];
type Spell = (name: string) => string;

export interface Complaint {
  path: Path;
  message: string;
}

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  boolean: "true or false",
  int: "a whole number",
  array: "a list",
  object: "an object",
  record: "an object",
};

function bound(side: string, limit: number | bigint, origin: string): string {
  if (origin === "string") return `${side} ${limit} character${limit === 1 ? "" : "s"} long`;
  return origin === "array" ? `a list of ${side} ${limit}` : `${side} ${limit}`;
}

/** What was expected. For an unknown key, the known ones: only here is the schema at hand. */
function expectation(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      return TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`;
    case "too_small":
      return bound(issue.inclusive ? "at least" : "over", issue.minimum, issue.origin);
    case "too_big":
      return bound(issue.inclusive ? "at most" : "under", issue.maximum, issue.origin);
    case "invalid_value":
      return `one of ${issue.values.map(String).join(", ")}`;
    case "unrecognized_keys":
      return Object.keys((issue.inst as z.ZodObject).shape).join(" ");
    default:
      return undefined;
  }
}

/** `retryPolicy.rules[0].action`. */
function nameOf(path: Path, spell: Spell): string {
  return path
    .map((key, at) => (typeof key === "number" ? `[${key}]` : `${at ? "." : ""}${spell(String(key))}`))
    .join("");
}

/** Whether a branch of a union is of the value's own form, and objects only to its details. */
function isMeant(issues: z.core.$ZodIssue[]): boolean {
  return issues.every((issue) => {
    if (issue.path.length > 0 || ["too_small", "too_big", "invalid_format"].includes(issue.code)) return true;
    return issue.code === "invalid_union" && issue.errors.some(isMeant);
  });
}

function complaintsOf(issue: z.core.$ZodIssue, above: Path, root: unknown, spell: Spell, label: string): Complaint[] {
  const path = [...above, ...issue.path];
  const name = [label, nameOf(path, spell)].filter(Boolean).join(".") || "its options";
  const value = valueAt(root, path);
  const meant = issue.code === "invalid_union" ? issue.errors.find(isMeant) : undefined;
  if (meant) return meant.flatMap((inner) => complaintsOf(inner, path, root, spell, label));
  if (issue.code === "unrecognized_keys") {
    const known = issue.message.split(" ");
    const place = path.length === 0 && label === "" ? "" : ` in ${name}`;
    return issue.keys.map((key) => ({
      path: [...path, key],
      message: `unknown option "${spell(key)}"${place}.${wayOutOf(key, known, spell)}`,
    }));
  }
  if (issue.code === "invalid_value" && typeof value === "string") {
    const hint = didYouMean(value, issue.values.map(String)) || ` It must be ${issue.message}.`;
    return [{ path, message: `unknown ${name} ${shown(value)}.${hint}` }];
  }
  if (/^[A-Z]|[.?]$/.test(issue.message)) return [{ path, message: `${name}: ${issue.message}` }];
  return [
    { path, message: `${name} must be ${issue.message}, but is ${value === undefined ? "missing" : shown(value)}.` },
  ];
}

/**
 * Checks `value`, and words each issue for the DAG's author. A schema's message that is not a sentence says what
 * was expected. `label` names a value that is not a set of options.
 */
export function explainIssues<T>(
  schema: z.ZodType<T>,
  value: unknown,
  spell: Spell = (name) => name,
  label = "",
): { value: T } | { complaints: Complaint[] } {
  const result = schema.safeParse(value, { error: expectation });
  if (result.success) return { value: result.data };
  return { complaints: result.error.issues.flatMap((issue) => complaintsOf(issue, [], value, spell, label)) };
}
