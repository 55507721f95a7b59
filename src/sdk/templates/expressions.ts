import {
  type Argument,
  type Binary,
  type Call,
  type Expression,
  filterParts,
  type Identifier,
  type Member,
} from "./ast.ts";
import { asItems, asMapping, entriesOf, isTrue, literal, plain, typeName } from "./coerce.ts";
import { applyFilter } from "./filters.ts";
import { passes } from "./jinja-tests.ts";
import { memberOf, methodOf, slice } from "./members.ts";
import { Delta } from "./moment.ts";
import { Callable, defined, float, type Keywords, TemplateError, Tuple } from "./objects.ts";
import { COMPARISONS, operate } from "./operators.ts";
import { print } from "./print.ts";
import type { Scope } from "./scope.ts";
import { Text } from "./text.ts";

/** How a message names an expression: `dag_run.conf`. */
function pathOf(node: Expression): string {
  if (node.type === "Identifier") return node.value;
  if (node.type === "CallExpression") return `${pathOf(node.callee)}()`;
  if (node.type !== "MemberExpression") return "the value";
  const { property } = node;
  const named = property.type === "StringLiteral" || (property.type === "Identifier" && !node.computed);
  return pathOf(node.object) + (named ? `.${property.value}` : "[...]");
}

export async function required(node: Expression, scope: Scope): Promise<unknown> {
  return defined(await evaluate(node, scope));
}

async function keyOf({ property, computed }: Member, scope: Scope): Promise<unknown> {
  if (!computed && property.type === "Identifier") return property.value;
  return plain(await required(property as Expression, scope));
}

async function member(node: Member, holder: unknown, scope: Scope): Promise<unknown> {
  if (node.property.type !== "SliceExpression") {
    return scope.adopt(await memberOf(holder, await keyOf(node, scope), pathOf(node.object)), holder);
  }
  const { start, stop, step } = node.property;
  const bound = async (part?: Expression): Promise<unknown> => (part ? required(part, scope) : null);
  return slice(holder, await bound(start), await bound(stop), await bound(step));
}

async function argumentsOf(nodes: Argument[], scope: Scope): Promise<[unknown[], Keywords]> {
  let args: unknown[] = [];
  const keywords: Keywords = new Map();
  for (const node of nodes) {
    if (node.type === "KeywordArgumentExpression") keywords.set(node.key.value, await required(node.value, scope));
    else if (node.type === "SpreadExpression") args = args.concat(asItems(await required(node.argument, scope)));
    else if (node.type !== "KeywordSpreadExpression") args.push(await required(node, scope));
    else
      for (const [key, value] of entriesOf(asMapping(await required(node.argument, scope))))
        keywords.set(print(key), value);
  }
  return [args, keywords];
}

/** `data.items()` is Python's method, and `data.items` the entry of that name. */
async function calleeOf({ callee }: Call, scope: Scope): Promise<unknown> {
  if (callee.type !== "MemberExpression" || callee.property.type !== "Identifier" || callee.computed) {
    return required(callee, scope);
  }
  const holder = await required(callee.object, scope);
  const found = await member(callee, holder, scope);
  return found instanceof Callable ? found : (methodOf(holder, callee.property.value) ?? defined(found));
}

export async function call(node: Call, scope: Scope, caller?: Callable): Promise<unknown> {
  const callee = await calleeOf(node, scope);
  if (!(callee instanceof Callable)) {
    throw new TemplateError(`${pathOf(node.callee)} is ${typeName(callee)}, and cannot be called.`);
  }
  const [args, keywords] = await argumentsOf(node.args, scope);
  if (caller) keywords.set("caller", caller);
  if (callee.takesText) return callee.run(args, keywords);
  for (const [key, value] of keywords) keywords.set(key, plain(value));
  return scope.adopt(await callee.run(args.map(plain), keywords));
}

export async function filter(node: Identifier | Call, operand: unknown, scope: Scope): Promise<unknown> {
  const { name, args } = filterParts(node);
  return scope.adopt(applyFilter(name, operand, ...(await argumentsOf(args, scope)), scope.globals.zone));
}

async function binary({ operator: { value: operator }, left, right }: Binary, scope: Scope): Promise<unknown> {
  const first = await required(left, scope);
  if (operator === "and") return isTrue(first) ? evaluate(right, scope) : first;
  if (operator === "or") return isTrue(first) ? first : evaluate(right, scope);
  const second = await required(right, scope);
  // The parser reads `1 < x < 9` as `(1 < x) < 9`, where Python compares x twice. Only a boolean is meant that way.
  const chained = left.type === "BinaryExpression" && [operator, left.operator.value].every((it) => it in COMPARISONS);
  if (!chained || typeof second === "boolean") return operate(operator, first, second);
  return first && operate(operator, await required(left.right, scope), second);
}

/** The result may be an `Undefined`. */
export async function evaluate(node: Expression, scope: Scope): Promise<unknown> {
  switch (node.type) {
    case "Identifier":
      return scope.adopt(await scope.get(node.value));
    case "StringLiteral":
      return new Text([node.value]);
    case "IntegerLiteral":
      return node.value;
    case "FloatLiteral":
      return float(node.value);
    case "ArrayLiteral":
    case "TupleLiteral": {
      const [items] = await argumentsOf(node.value, scope);
      return literal(node.type === "TupleLiteral" ? Tuple.from(items) : items);
    }
    case "ObjectLiteral": {
      const entries = new Map<unknown, unknown>();
      for (const [key, value] of node.value)
        entries.set(plain(await required(key, scope)), await required(value, scope));
      return literal(entries);
    }
    case "MemberExpression":
      return member(node, await required(node.object, scope), scope);
    case "CallExpression":
      return call(node, scope);
    case "BinaryExpression":
      return binary(node, scope);
    case "UnaryExpression": {
      const value = await required(node.argument, scope);
      if (node.operator.value === "not") return !isTrue(value);
      const sign = node.operator.value === "-" ? -1 : 1;
      return value instanceof Delta ? value.times(sign) : operate(node.operator.value, 0, value);
    }
    case "FilterExpression":
      return filter(node.filter, await evaluate(node.operand, scope), scope);
    case "TestExpression":
      return passes(node.test.value, plain(await evaluate(node.operand, scope))) !== node.negate;
    case "SelectExpression":
      return isTrue(await evaluate(node.test, scope)) ? evaluate(node.lhs, scope) : new Text([]);
    case "Ternary":
      return evaluate(isTrue(await evaluate(node.condition, scope)) ? node.trueExpr : node.falseExpr, scope);
  }
}
