import { parse, tokenize } from "@huggingface/jinja";
import { messageOf } from "../../model/errors.ts";
import type { Statement } from "./ast.ts";
import { TemplateError } from "./objects.ts";

type Token = ReturnType<typeof tokenize>[number];

const RAW_BLOCK = /\{%(-?)\s*raw\s*(-?)%\}(.*?)\{%(-?)\s*endraw\s*(-?)%\}/gs;
const TAG = /\{#.*?(?:#\}|$)|\{\{(?:'[^']*'|"[^"]*"|.)*?(?:\}\}+|$)|\{%.*?(?:%\}|$)/gs;
const BLOCK_START = /^\{%-?\s*(?:(if|for|macro|call|filter)\b|(set)\b[^=]*$)/;

/** The parser has no `raw` block, but a string literal says the same. */
function withoutRawBlocks(source: string): string {
  return source.replace(RAW_BLOCK, (_, before, trimStart, body: string, trimEnd, after) => {
    const started = trimStart ? body.trimStart() : body;
    return `{{${before} "${(trimEnd ? started.trimEnd() : started).replace(/["\\]/g, "\\$&")}" ${after}}}`;
  });
}

/** The parser has no test with arguments either, so `is odd(...)` becomes a call of the filter `is odd`. */
function withTestCalls(tokens: Token[]): Token[] {
  for (const [index, token] of tokens.entries()) {
    if (token.type !== "Identifier" || token.value !== "is") continue;
    const length = tokens[index + 1]?.value === "not" ? 3 : 2;
    if (tokens[index + length]?.type !== "OpenParen" || tokens[index + length - 1]?.value === "not") continue;
    const words = tokens.slice(index, index + length).map(({ value }) => value);
    tokens.splice(index, length, { type: "Pipe", value: "|" }, { type: "Identifier", value: words.join(" ") });
  }
  return tokens;
}

/** Python keeps the backslash of `'\d'`, which the parser refuses. */
const withKeptBackslashes = (tag: string): string =>
  tag.replace(/\\(.)/gs, (found, next) => (/[ntrbfvux'"\\]/.test(next) ? found : `\\${found}`));

/** Bash's `${#list[@]}` starts no comment. */
function adapted(source: string): string {
  const tagOrLength = new RegExp(`\\$\\{#|${TAG.source}`, "gs");
  return source.replace(tagOrLength, (found) =>
    found.startsWith("$") ? '{{ "$" }}{{ "{#" }}' : withKeptBackslashes(found),
  );
}

function statementsOf(source: string): Statement[] {
  return parse(withTestCalls(tokenize(source))).body as unknown as Statement[];
}

function parses(source: string): boolean {
  try {
    statementsOf(source);
    return true;
  } catch {
    return false;
  }
}

/** The parser's errors have no place, so each tag is tried alone to find the one at fault. */
function locate(source: string): { at: number; problem: string } | undefined {
  const open: { at: number; word: string }[] = [];
  for (const { 0: tag, index: at } of source.matchAll(TAG)) {
    const shown = JSON.stringify(tag.split("\n", 1)[0]?.slice(0, 60));
    const end = { "#": "#}", "{": "}}", "%": "%}" }[tag.charAt(1)] ?? "";
    if (!tag.endsWith(end)) {
      return { at, problem: `${shown} has no closing ${end}. If it is not Jinja, put it in {% raw %}...{% endraw %}` };
    }
    const ended = /^\{%-?\s*end(\w+)/.exec(tag)?.[1];
    if (ended !== undefined && open.pop()?.word !== ended) return { at, problem: `${shown} ends no open block` };
    if (ended !== undefined || (open.length > 0 && /^\{%-?\s*el(se|if)\b/.test(tag))) continue;
    const [, block, setBlock] = BLOCK_START.exec(tag) ?? [];
    const word = block ?? setBlock;
    if (word !== undefined) open.push({ at, word });
    if (!parses(word === undefined ? tag : `${tag}{% end${word} %}`)) {
      return { at, problem: `${shown} cannot be read. If it is not Jinja, put it in {% raw %}...{% endraw %}` };
    }
  }
  const last = open.pop();
  return last && { at: last.at, problem: `{% ${last.word} %} has no {% end${last.word} %}` };
}

/** Throws a `TemplateError` that gives the line of a syntax error. */
export function parseTemplate(template: string): Statement[] {
  const source = adapted(withoutRawBlocks(template));
  try {
    return statementsOf(source);
  } catch (error) {
    const { at = 0, problem = messageOf(error) } = locate(source) ?? {};
    throw new TemplateError(`syntax error on line ${source.slice(0, at).split("\n").length}: ${problem}.`);
  }
}
