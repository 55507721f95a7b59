import type { z } from "zod";
import { isUserError } from "../../model/errors.ts";
import type { LoadProblem, Place } from "../../model/spec.ts";
import type { Definition, Located } from "../../sdk/definition.ts";
import { explainIssues } from "../../sdk/schema/explain-issues.ts";
import { shown } from "../../sdk/shown.ts";
import { placeIn } from "../../sdk/stack-frames.ts";
import type { LoadedFile } from "../loaded-file.ts";

type Path = readonly PropertyKey[];

/** One slip in a loop that declares tasks would otherwise be reported for each of them. */
const MOST_PROBLEMS = 20;
const LONGEST_ID = 250;

function subjectOf(at: Located): string {
  const definition = at as Extract<Definition, Located>;
  if (definition.type === "listener") return "listener: ";
  if (definition.type === undefined) return "";
  return `${definition.type === "dag" ? "DAG" : definition.type} ${shown(definition.id)}: `;
}

/** What is wrong with one DAG or listener. */
export class Problems {
  readonly list: LoadProblem[] = [];
  readonly #loaded: LoadedFile;
  readonly #dagId: string | null;

  constructor(loaded: LoadedFile, dagId: string | null) {
    this.#loaded = loaded;
    this.#dagId = dagId;
  }

  placeOf(at: Located, path: Path = []): Place {
    const { file, dagsFolder } = this.#loaded;
    return at.origin?.locate(path) ?? placeIn(at.site.stack ?? "", dagsFolder) ?? { file, line: null, column: null };
  }

  add(at: Located, message: string, path?: Path): undefined {
    if (this.list.length >= MOST_PROBLEMS) return;
    const place = this.placeOf(at, path);
    this.list.push({ place, dagId: this.#dagId, message: subjectOf(at) + message, sourceLine: null });
  }

  /** The value as the schema gives it, or undefined if that refuses it. `above` leads to what is not the options. */
  check<T>(at: Located, schema: z.ZodType<T>, value: unknown, above: Path = []): T | undefined {
    const result = explainIssues(schema, value, at.origin?.spell, above.map((step) => spelt(at, String(step))).at(-1));
    if ("value" in result) return result.value;
    for (const { path, message } of result.complaints) this.add(at, message, [...above, ...path]);
    return undefined;
  }

  /** What `read` makes of an option, or undefined if it refuses it. */
  read<T>(at: Located, option: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!isUserError(error)) throw error;
      return this.add(at, `${spelt(at, option)}: ${error.message}`, [option]);
    }
  }

  /** Ids go into URLs, command lines and environment variables. */
  checkId(at: Located, id: unknown, fullId = id): void {
    if (typeof id !== "string") this.add(at, `the first argument must be its id, as text, but is ${shown(id)}.`);
    else if (!/^[\p{L}\p{M}\p{N}_][\p{L}\p{M}\p{N}_.-]*$/u.test(id)) {
      this.add(
        at,
        'an id is made of letters, digits, "_", "-" and ".", and does not start with "-" or ".". Rename it.',
      );
    } else if (String(fullId).length > LONGEST_ID)
      this.add(at, `an id has at most ${LONGEST_ID} characters. Shorten it.`);
  }
}

/** An option's name as the definition's file spells it. */
export function spelt(at: Located, option: string): string {
  return at.origin?.spell?.(option) ?? option;
}
