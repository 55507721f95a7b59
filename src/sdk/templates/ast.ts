// The tree that @huggingface/jinja's parser builds. The package exports no types for it.

export interface Identifier {
  type: "Identifier";
  value: string;
}

export interface Call {
  type: "CallExpression";
  callee: Expression;
  args: Argument[];
}

interface Keyword {
  type: "KeywordArgumentExpression";
  key: Identifier;
  value: Expression;
}

interface Slice {
  type: "SliceExpression";
  start?: Expression;
  stop?: Expression;
  step?: Expression;
}

export interface Member {
  type: "MemberExpression";
  object: Expression;
  property: Expression | Slice;
  computed: boolean;
}

export interface Binary {
  type: "BinaryExpression";
  operator: { value: string };
  left: Expression;
  right: Expression;
}

export type Argument =
  | Expression
  | Keyword
  | { type: "SpreadExpression"; argument: Expression }
  | { type: "KeywordSpreadExpression"; argument: Expression };

export type Expression =
  | Identifier
  | Call
  | Member
  | Binary
  | { type: "StringLiteral"; value: string }
  | { type: "IntegerLiteral" | "FloatLiteral"; value: number }
  | { type: "ArrayLiteral" | "TupleLiteral"; value: Expression[] }
  | { type: "ObjectLiteral"; value: Map<Expression, Expression> }
  | { type: "UnaryExpression"; operator: { value: string }; argument: Expression }
  | { type: "FilterExpression"; operand: Expression; filter: Identifier | Call }
  | { type: "TestExpression"; operand: Expression; negate: boolean; test: Identifier }
  | { type: "SelectExpression"; lhs: Expression; test: Expression }
  | { type: "Ternary"; condition: Expression; trueExpr: Expression; falseExpr: Expression };

export interface Loop {
  type: "For";
  loopvar: Expression;
  iterable: Expression;
  body: Statement[];
  defaultBlock: Statement[];
}

export type Parameter = Identifier | Keyword;

export type Statement =
  | Expression
  | Loop
  | { type: "If"; test: Expression; body: Statement[]; alternate: Statement[] }
  | { type: "Set"; assignee: Expression; value: Expression | null; body: Statement[] }
  | { type: "Macro"; name: Identifier; args: Parameter[]; body: Statement[] }
  | { type: "CallStatement"; call: Call; callerArgs: Parameter[] | null; body: Statement[] }
  | { type: "FilterStatement"; filter: Identifier | Call; body: Statement[] }
  | { type: "Break" }
  | { type: "Continue" }
  | { type: "Comment" };

/** The name and arguments of `| name` or `| name(...)`. */
export function filterParts(filter: Identifier | Call): { name: string; args: Argument[] } {
  if (filter.type === "Identifier") return { name: filter.value, args: [] };
  return { name: filter.callee.type === "Identifier" ? filter.callee.value : "", args: filter.args };
}
