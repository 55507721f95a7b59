import type { Token } from "./sql-tokens.ts";

/** What the grammar expects where a token stands. `either` could be a value, but is more likely a column. */
export type Place = "name" | "value" | "either";

const BEFORE_NAME =
  /^(JOIN|INTO|UPDATE|TABLE|EXISTS|VIEW|INDEX|SCHEMA|TRUNCATE|ONLY|AS|COLUMN|REFERENCES|COLLATE|CALL|\.|::)$/;
const CLAUSE = /^(SELECT|FROM|WHERE|BY|SET|VALUES|HAVING|LIMIT|OFFSET|RETURNING|INTO|CONFLICT|ON|USING|WITH)$/;
/** Clauses that list names, with commas between. */
const NAME_LIST = /^(FROM|BY|SET|COLUMNS)$/;
const AGGREGATE = /^(SUM|TOTAL|AVG|MIN|MAX|COUNT)$/;
/** Functions in which `FROM` comes before a value. */
const TAKES_FROM = /^(EXTRACT|SUBSTRING|TRIM|OVERLAY)$/;

/** Whether the database takes parameters in this statement. `code` is its tokens without the gaps. */
export function takesParameters(code: readonly Token[]): boolean {
  const start = code.slice(0, 200).map(({ upper }) => upper);
  if (/^(SELECT|INSERT|UPDATE|DELETE|MERGE|REPLACE|WITH|VALUES|CALL|EXPLAIN|ATTACH|\()$/.test(start[0] ?? ""))
    return true;
  return /^CREATE (\w+ )?TABLE [^(]*(\([^()]*\) )?AS /.test(start.join(" "));
}

/** The place of each token in `code`. */
export function placesOf(code: readonly Token[]): Place[] {
  const word = (at: number): string => code[at]?.upper ?? "";
  const isConstant = (token: Token | undefined): boolean =>
    token !== undefined && (token.kind === "string" || token.values.length > 0 || /^\d/.test(token.text));
  const readsTable = word(0) === "SELECT" && code.some(({ upper }) => upper === "FROM");
  // The clause that is open at each depth of brackets.
  const clauses = [""];

  function placeAt(at: number, clause: string): Place {
    const [before, after] = [word(at - 1), word(at + 1)];
    if (BEFORE_NAME.test(before) || after === "." || after === "(") return "name";
    const startsItem = before === "," || before === clause || (before === "(" && clause === "COLUMNS");
    if (NAME_LIST.test(clause) && startsItem && (clause !== "BY" || /^([,;)]?|[A-Z]+)$/.test(after))) return "name";
    if (clause === "BY" && /^(asc|desc)$/i.test(code[at]?.values[0]?.text ?? "")) return "name";
    if (before === "(" && after === ")" && AGGREGATE.test(word(at - 2))) return "either";
    if (readsTable && clause === "SELECT" && startsItem && /^(,|FROM)$/.test(after)) return "either";
    const compared = /^([<>!=]+|I?LIKE|BETWEEN)$/.test(after) ? isConstant(code[at + 2]) : /^(IN|IS)$/.test(after);
    return compared && /^(WHERE|AND|OR|NOT|ON|HAVING|WHEN|\()$/.test(before) ? "either" : "value";
  }

  return code.map(({ upper }, at) => {
    const clause = clauses.at(-1) ?? "";
    const place = placeAt(at, clause);
    if (upper === "(" || upper === "[") {
      const listsColumns = clause === "INTO" || /^(CONFLICT|USING)$/.test(word(at - 1));
      clauses.push(listsColumns ? "COLUMNS" : TAKES_FROM.test(word(at - 1)) ? "ARGUMENTS" : "");
    } else if (upper === ")" || upper === "]") {
      if (clauses.length > 1) clauses.pop();
    } else if (CLAUSE.test(upper) && clause !== "ARGUMENTS" && !(upper === "FROM" && word(at - 1) === "DISTINCT")) {
      clauses[clauses.length - 1] = upper;
    }
    return place;
  });
}
