import { type AnyNode, type Expression, type Function as FunctionNode, parseExpressionAt } from "acorn";
import type { BranchReading } from "../../model/spec.ts";
import type { TaskDefinition } from "../../sdk/definition.ts";
import { tasksChosenBy } from "../branch-choice.ts";

/** What a returned expression is: these ids, some one id, a list that is put together, or anything. */
type Returned = string[] | "one" | "list" | "unknown";

const LIST_METHOD = /^(filter|map|flatMap|flat|concat|slice|split|keys|values|from)$/;

const isFunction = (node: AnyNode): boolean => node.type.includes("Function");

/** The nodes of a function's own body, without those of the functions in it. */
function ownNodes(body: AnyNode): Set<AnyNode> {
  const nodes = new Set([body]);
  for (const node of nodes) {
    if (isFunction(node)) continue;
    for (const child of Object.values(node).flat()) if (typeof child?.type === "string") nodes.add(child);
  }
  return nodes;
}

function returnedBy({ body }: FunctionNode): Returned[] {
  const nodes = [...ownNodes(body)];
  const followed = new Set<string>();

  function ofVariable(name: string): Returned[] {
    if (followed.has(name)) return [];
    followed.add(name);
    const values = nodes.flatMap((node) => {
      const [target, value] =
        node.type === "VariableDeclarator"
          ? [node.id, node.init]
          : node.type === "AssignmentExpression"
            ? [node.left, node.right]
            : [];
      return target?.type === "Identifier" && target.name === name && value ? [value] : [];
    });
    // A list in a variable may be added to.
    const read = (value: Expression): Returned[] => (value.type === "ArrayExpression" ? ["list"] : of(value));
    return values.length === 0 ? ["unknown"] : values.flatMap(read);
  }

  function of(node: AnyNode): Returned[] {
    switch (node.type) {
      case "Literal":
        return typeof node.value === "string" ? [[node.value]] : [];
      case "ConditionalExpression":
        return [...of(node.consequent), ...of(node.alternate)];
      case "LogicalExpression":
        return [...(node.operator === "&&" ? [] : of(node.left)), ...of(node.right)];
      case "AwaitExpression":
        return of(node.argument);
      case "Identifier":
        return ofVariable(node.name);
      case "ArrayExpression": {
        const ids = node.elements.map((item) => (item?.type === "Literal" ? item.value : undefined));
        if (ids.every((id) => typeof id === "string")) return [ids];
        const parts = node.elements.flatMap((item) => (item ? of(item) : []));
        return ["list", ...parts.filter((part) => typeof part !== "string")];
      }
      case "TemplateLiteral":
      case "BinaryExpression":
        return ["one"];
      case "MemberExpression":
        return [node.property.type === "Identifier" && node.property.name === "taskId" ? "one" : "unknown"];
      case "CallExpression": {
        const { callee } = node;
        if (callee.type !== "MemberExpression" || callee.property.type !== "Identifier") return ["unknown"];
        // A bundle has `"a".concat(b)` for a template literal.
        if (callee.object.type === "Literal" && callee.property.name === "concat") return ["one"];
        return [LIST_METHOD.test(callee.property.name) ? "list" : "unknown"];
      }
      default:
        return ["unknown"];
    }
  }

  if (body.type !== "BlockStatement") return of(body);
  return nodes.flatMap((node) => (node.type === "ReturnStatement" && node.argument ? of(node.argument) : []));
}

/** Undefined for a bound or native function, or a method, whose text is no expression. */
function parsed(body: unknown): FunctionNode | undefined {
  try {
    const node = parseExpressionAt(String(body), 0, { ecmaVersion: "latest" });
    return isFunction(node) ? (node as FunctionNode) : undefined;
  } catch {
    return undefined;
  }
}

/** Reads what a branch may choose from the text of its function, without calling it. */
export function readBranch(branch: TaskDefinition): BranchReading {
  const body = branch.custom === null ? parsed(branch.body) : undefined;
  const returned = body === undefined ? ["unknown"] : returnedBy(body);
  const written = returned.filter((ids) => typeof ids !== "string");
  return {
    lists: written.map((ids) => ids.flatMap((id) => tasksChosenBy(branch, id) ?? [])).filter((ids) => ids.length > 1),
    rest: returned.includes("list") ? "list" : returned.includes("unknown") ? "unknown" : "none",
    unknownTargets: [...new Set(written.flat())].filter((id) => tasksChosenBy(branch, id) === undefined),
  };
}
