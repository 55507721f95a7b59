import { lazy } from "../../model/system/lazy.ts";
import type { ShellScript } from "../quoting/shell.ts";
import type { SqlStatement } from "../quoting/sql.ts";
import type { SqlDialect } from "../quoting/sql-tokens.ts";
import type { KindCall } from "../task-kind.ts";
import { TemplateError } from "./objects.ts";
import { type Piece, textOf } from "./text.ts";

const MAX_KEPT_LENGTH = 64 * 1024;

const evaluator = lazy(() => import("./render.ts"));
const quoting = lazy(() => import("../quoting/index.ts"));

/** Renders one try's templates, each for the place it goes to, and keeps the results with the try under `field`. */
export interface Renderer {
  /** Plain text, such as a path or one argument of a program. */
  text(field: string, template: string): Promise<string>;
  /** A program and its arguments. */
  argv(field: string, templates: readonly string[]): Promise<string[]>;
  /** A bash script. It holds none of the values: it reads them from the variables in `env`. */
  shell(field: string, template: string): Promise<ShellScript>;
  /** Statements, each with the parameters to bind. */
  sql(field: string, template: string, dialect: SqlDialect): Promise<SqlStatement[]>;
  /** A URL, or with `base` the rest of one. Values are percent-encoded. */
  url(field: string, template: string, base?: string): Promise<string>;
  /** The value of an HTTP header. */
  header(field: string, template: string): Promise<string>;
  /** A request's body, with values escaped for its content type. */
  body(field: string, template: string, contentType: string): Promise<string>;
  /** JSON text of data whose strings are templates. A string that is just one `{{ value }}` keeps that value's type. */
  json(field: string, data: unknown): Promise<string>;
}

/** `${#name}` is bash. */
export const isTemplate = (text: string): boolean => /\{[{%]|(?<!\$)\{#/.test(text);

/** Cut between words, since half a secret would not be masked. */
function clipped(text: string): string {
  if (text.length <= MAX_KEPT_LENGTH) return text;
  const end = Math.max(...[" ", "\n", ","].map((gap) => text.lastIndexOf(gap, MAX_KEPT_LENGTH)), 0);
  return `${text.slice(0, end)}… (${text.length - end} more characters)`;
}

/** Loads no template code until a text has a template in it. Make one for each try. */
export function renderer(call: KindCall<unknown, unknown>): Renderer {
  const rendered: Record<string, string> = {};
  const evaluate = lazy(async () => (await evaluator()).evaluatorOf(call));

  async function piecesOf(written: string): Promise<Piece[]> {
    const template = written.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
    return isTemplate(template) ? (await evaluate())(template) : [template];
  }

  async function keep<T>(field: string, render: () => Promise<{ result: T; shown: string }>): Promise<T> {
    try {
      const { result, shown } = await render();
      rendered[field] = clipped(shown);
      call.note({ rendered: { ...rendered } });
      return result;
    } catch (error) {
      throw error instanceof TemplateError ? new TemplateError(`Cannot render ${field}: ${error.message}`) : error;
    }
  }

  const keepText = (field: string, render: () => Promise<string>): Promise<string> =>
    keep(field, () => render().then((result) => ({ result, shown: result })));

  return {
    text: (field, template) => keepText(field, async () => textOf(await piecesOf(template))),
    argv: (field, templates) =>
      keep(field, async () => (await quoting()).argvOf(await Promise.all(templates.map(piecesOf)))),
    shell: (field, template) =>
      keep(field, async () => {
        const pieces = await piecesOf(template);
        if (pieces.some((piece) => typeof piece !== "string")) return (await quoting()).shellScriptOf(pieces);
        return { result: { script: textOf(pieces), env: {} }, shown: textOf(pieces) };
      }),
    sql: (field, template, dialect) =>
      keep(field, async () => (await quoting()).statementsOf(await piecesOf(template), dialect)),
    url: (field, template, base) =>
      keepText(field, async () => (await quoting()).urlOf(await piecesOf(template), base)),
    header: (field, template) =>
      keep(field, async () => {
        const pieces = await piecesOf(template);
        return { result: (await quoting()).headerOf(pieces), shown: textOf(pieces) };
      }),
    body: (field, template, type) =>
      keepText(field, async () => (await quoting()).bodyOf(await piecesOf(template), type)),
    json: (field, data) => keepText(field, async () => (await quoting()).jsonOf(data, piecesOf)),
  };
}

/** For a kind's `templates`: every string in `fields`, by its path, such as `env.HOME` or `argv.1`. */
export function templateFields(fields: object, prefix = ""): Record<string, string> {
  const entries = Object.entries(fields).flatMap(([name, value]): [string, string][] => {
    if (typeof value === "string") return [[prefix + name, value]];
    return typeof value === "object" && value ? Object.entries(templateFields(value, `${prefix}${name}.`)) : [];
  });
  return Object.fromEntries(entries);
}
