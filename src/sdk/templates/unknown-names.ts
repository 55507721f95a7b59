import type { UnknownName } from "../../model/spec.ts";
import { nearestName } from "../../model/text/nearest-name.ts";
import { type Expression, filterParts, type Parameter, type Statement } from "./ast.ts";
import { FILTER_NAMES } from "./filters.ts";
import { TEST_NAMES } from "./jinja-tests.ts";
import { parseTemplate } from "./parse.ts";
import { successorOf, VARIABLE_NAMES } from "./variables.ts";

const isNode = (value: unknown): value is Statement => typeof value === "object" && value !== null && "type" in value;

function childrenOf(value: unknown): unknown[] {
  if (value instanceof Map) return [...value].flat();
  return typeof value === "object" && value !== null ? Object.values(value) : [];
}

function namesIn(target: Expression | Parameter): string[] {
  if (target.type === "KeywordArgumentExpression") return [target.key.value];
  if (target.type === "TupleLiteral") return target.value.flatMap(namesIn);
  return target.type === "Identifier" ? [target.value] : [];
}

/**
 * The variables, filters and tests that a template uses and that do not exist. `macros` are the DAG's own names.
 * One that the template sets, or guards with `default` or `is defined`, is left out. Throws for a syntax error.
 */
export function unknownNames(template: string, macros: readonly string[]): Omit<UnknownName, "field">[] {
  const used = new Set<string>();
  const allowed = new Set<string>();
  const filters = new Set<string>();
  const tests = new Set<string>();
  const allow = (targets: (Expression | Parameter)[], ...names: string[]): void => {
    for (const name of [...targets.flatMap(namesIn), ...names]) allowed.add(name);
  };

  function visit(node: unknown): void {
    let children = childrenOf(node);
    if (isNode(node)) {
      if (node.type === "Identifier") used.add(node.value);
      else if (node.type === "Set") allow([node.assignee]);
      else if (node.type === "For") allow([node.loopvar], "loop");
      else if (node.type === "Macro") allow([node.name, ...node.args], "caller");
      else if (node.type === "CallStatement") allow(node.callerArgs ?? []);
      else if (node.type === "MemberExpression" && !node.computed) children = [node.object];
      else if (node.type === "TestExpression") {
        if (node.test.value.endsWith("defined")) allow([node.operand]);
        tests.add(node.test.value);
        children = [node.operand];
      } else if (node.type === "FilterExpression" || node.type === "FilterStatement") {
        const { name, args } = filterParts(node.filter);
        const test = /^is (?:not )?(.*)/.exec(name)?.[1];
        if (node.type === "FilterExpression" && (name === "default" || name === "d")) allow([node.operand]);
        (test === undefined ? filters : tests).add(test ?? name);
        children = [node.type === "FilterExpression" ? node.operand : node.body, args];
      } else if ("key" in node) children = [(node as { value?: unknown }).value];
      else if ("operator" in node) children = children.filter((child) => child !== node.operator);
    }
    children.forEach(visit);
  }

  visit(parseTemplate(template));
  const unknown = (names: Iterable<string>, known: readonly string[]): Omit<UnknownName, "field">[] =>
    [...names]
      .filter((name) => !known.includes(name))
      .map((name) => ({ name, nearest: successorOf(name) ?? nearestName(name, known) ?? null }));
  return [
    ...unknown(used, [...VARIABLE_NAMES, ...macros, ...allowed]),
    ...unknown(filters, FILTER_NAMES),
    ...unknown(tests, TEST_NAMES),
  ];
}
