import type { Expression, Loop, Parameter, Statement } from "./ast.ts";
import { asItems, isTrue } from "./coerce.ts";
import { call, evaluate, filter, required } from "./expressions.ts";
import { Callable, inOrder, Namespace, TemplateError, Undefined } from "./objects.ts";
import { piecesOf } from "./print.ts";
import { type Globals, Scope } from "./scope.ts";
import { checkLength, merged, type Piece, Text } from "./text.ts";

const MAX_MACRO_DEPTH = 200;

type Jump = "Break" | "Continue" | undefined;

class Output {
  readonly pieces: Piece[] = [];
  #length = 0;

  print(value: unknown): void {
    for (const piece of piecesOf(value)) {
      this.#length += typeof piece === "string" ? piece.length : piece.text.length;
      this.pieces.push(piece);
    }
    checkLength(this.#length);
  }
}

async function captured(body: Statement[], scope: Scope): Promise<Text> {
  const output = new Output();
  await run(body, scope, output);
  return new Text(output.pieces);
}

async function assign(target: Expression, value: unknown, scope: Scope): Promise<void> {
  if (target.type === "Identifier") return scope.set(target.value, value);
  if (target.type === "TupleLiteral") {
    const items = asItems(value);
    if (items.length !== target.value.length) {
      throw new TemplateError(`${items.length} values cannot be unpacked into ${target.value.length} names.`);
    }
    for (const [index, part] of target.value.entries()) await assign(part, items[index], scope);
    return;
  }
  const holder = target.type === "MemberExpression" && (await required(target.object, scope));
  if (!(holder instanceof Namespace) || target.type !== "MemberExpression" || target.property.type !== "Identifier") {
    throw new TemplateError("only a name, or a member of a namespace(), can be set.");
  }
  holder.set(target.property.value, value);
}

function macro(name: string, parameters: Parameter[], body: Statement[], outer: Scope): Callable {
  const names = parameters.map((parameter) => (parameter.type === "Identifier" ? parameter : parameter.key).value);
  let depth = 0;
  return new Callable(async (args, keywords) => {
    if (++depth > MAX_MACRO_DEPTH) throw new TemplateError(`the macro ${name} calls itself without end.`);
    const scope = new Scope(outer.globals, outer);
    if (keywords.has("caller")) scope.set("caller", keywords.get("caller"));
    keywords.delete("caller");
    const given = inOrder(name, names, args, keywords);
    for (const [index, parameter] of parameters.entries()) {
      const key = names[index] ?? "";
      if (given[index] !== undefined) scope.set(key, given[index]);
      else if (parameter.type === "Identifier") scope.set(key, new Undefined(`${name}() was given no "${key}".`));
      else scope.set(key, await evaluate(parameter.value, scope));
    }
    const text = await captured(body, scope);
    depth--;
    return text;
  }, true);
}

async function loop({ loopvar, iterable, body, defaultBlock }: Loop, outer: Scope, output: Output): Promise<Jump> {
  const turns: { scope: Scope; item: unknown }[] = [];
  const filtered = iterable.type === "SelectExpression";
  for (const item of asItems(await required(filtered ? iterable.lhs : iterable, outer))) {
    const scope = new Scope(outer.globals, outer);
    await assign(loopvar, item, scope);
    if (!filtered || isTrue(await evaluate(iterable.test, scope))) turns.push({ scope, item });
  }
  const { length } = turns;
  for (const [index0, { scope }] of turns.entries()) {
    scope.set("loop", {
      ...{ index0, index: index0 + 1, revindex0: length - index0 - 1, revindex: length - index0, length },
      ...{ first: index0 === 0, last: index0 === length - 1 },
      ...{ previtem: turns[index0 - 1]?.item, nextitem: turns[index0 + 1]?.item },
      cycle: new Callable((choices) => choices[index0 % choices.length], true),
    });
    if ((await run(body, scope, output)) === "Break") break;
  }
  return length === 0 ? run(defaultBlock, new Scope(outer.globals, outer), output) : undefined;
}

async function step(node: Statement, scope: Scope, output: Output): Promise<Jump> {
  switch (node.type) {
    case "Break":
    case "Continue":
      return node.type;
    case "If":
      return run(isTrue(await evaluate(node.test, scope)) ? node.body : node.alternate, scope, output);
    case "For":
      return loop(node, scope, output);
    case "Set":
      await assign(node.assignee, await (node.value ? evaluate(node.value, scope) : captured(node.body, scope)), scope);
      break;
    case "Macro":
      scope.set(node.name.value, macro(node.name.value, node.args, node.body, scope));
      break;
    case "CallStatement":
      output.print(await call(node.call, scope, macro("caller", node.callerArgs ?? [], node.body, scope)));
      break;
    case "FilterStatement":
      output.print(await filter(node.filter, await captured(node.body, scope), scope));
      break;
    case "Comment":
      break;
    default:
      output.print(await evaluate(node, scope));
  }
  return undefined;
}

async function run(body: Statement[], scope: Scope, output: Output): Promise<Jump> {
  for (const node of body) {
    const jump = await step(node, scope, output);
    if (jump) return jump;
  }
  return undefined;
}

/** Renders a parsed template, keeping the author's text apart from the values. */
export async function renderPieces(template: Statement[], globals: Globals): Promise<Piece[]> {
  const { pieces } = await captured(template, new Scope(globals));
  return merged(pieces).map((piece) =>
    typeof piece !== "string" && globals.isConfigured(piece.text) ? { ...piece, configured: true } : piece,
  );
}
