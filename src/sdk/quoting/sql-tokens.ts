import type { Piece, Value } from "../templates/text.ts";
import { HOLE, withHoles } from "./holes.ts";

export type SqlDialect = "postgres" | "sqlite";

export interface Token {
  /** `escaped` is `E'...'`, `prefixed` is `X'...'` and its kin, and `name` is quoted in a way that only names are. */
  kind: "gap" | "string" | "escaped" | "prefixed" | "dollar" | "double" | "name" | "word" | "mark";
  /** With a hole for each of `values`. */
  text: string;
  /** In capitals, to compare with keywords. */
  upper: string;
  values: Value[];
}

type Pattern = [Token["kind"], RegExp];

const COMMON: Pattern[] = [
  ["prefixed", /([xbn]|u&)(?:'[^']*')+/iy],
  ["string", /(?:'[^']*')+/y],
  ["double", /(?:"[^"]*")+/y],
  ["word", /(?:[\w$\0]|[^\s\0-~])+/y],
  ["mark", /::|[<>!=]+|./sy],
];

const PATTERNS: Record<SqlDialect, Pattern[]> = {
  postgres: [
    ["gap", /\s+|--[^\n\r]*|\/\*/y],
    ["escaped", /e(?:'[^'\\]*(?:\\.[^'\\]*)*')+/isy],
    ["dollar", /(\$(?:[a-z_]\w*)?\$).*?\1/isy],
    ...COMMON,
  ],
  sqlite: [["gap", /\s+|--[^\n]*|\/\*.*?(?:\*\/|$)/sy], ["name", /`[^`]*`|\[[^\]]*\]/y], ...COMMON],
};

/** PostgreSQL's comments nest. */
function blockComment(rest: string): string {
  let depth = 0;
  for (const { 0: found, index } of rest.matchAll(/\/\*|\*\//g)) {
    depth += found === "/*" ? 1 : -1;
    if (depth === 0) return rest.slice(0, index + 2);
  }
  return rest;
}

function* tokensOf(pieces: readonly Piece[], dialect: SqlDialect): Generator<Token> {
  const { text: source, values } = withHoles(pieces);
  for (let at = 0, used = 0; at < source.length; ) {
    for (const [kind, pattern] of PATTERNS[dialect]) {
      pattern.lastIndex = at;
      const found = pattern.exec(source)?.[0];
      if (found === undefined) continue;
      const whole = found === "/*" ? blockComment(source.slice(at)) : found;
      // SQL that was pasted from a web page has no-break spaces.
      const text = kind === "gap" ? whole.replace(/[^\S\n\r\t]/g, " ") : whole;
      const holes = text.split(HOLE).length - 1;
      yield { kind, text, upper: text.toUpperCase(), values: values.slice(used, used + holes) };
      at += text.length;
      used += holes;
      break;
    }
  }
}

/** The tokens of each statement, its `;` included. A trigger's or function's `BEGIN ... END` stays whole. */
export function splitStatements(pieces: readonly Piece[], dialect: SqlDialect): Token[][] {
  const statements: Token[][] = [];
  let statement: Token[] = [];
  let [depth, blocks, isTrigger, last] = [0, 0, false, ""];
  for (const token of tokensOf(pieces, dialect)) {
    statement.push(token);
    if (token.kind === "gap") continue;
    const { upper } = token;
    isTrigger ||= dialect === "sqlite" && upper === "TRIGGER" && /^(CREATE|TEMP|TEMPORARY)$/.test(last);
    if (upper === "(" || upper === ")") depth += upper === "(" ? 1 : -1;
    else if ((isTrigger && upper === "BEGIN") || (last === "BEGIN" && upper === "ATOMIC")) blocks = 1;
    else if (upper === "END" && last === ";") blocks = 0;
    else if (upper === ";" && depth <= 0 && blocks === 0) {
      statements.push(statement);
      [statement, depth, isTrigger] = [[], 0, false];
    }
    last = upper;
  }
  return [...statements, statement];
}
