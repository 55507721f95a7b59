import { messageOf } from "../model/errors.ts";
import type { JsonObject } from "../model/spec.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import type { StandardSchema } from "../sdk/dag-options.ts";
import { findDag, type LoadedFile } from "./loaded-file.ts";
import { issuesOf, jsonSchemaOf } from "./params.ts";

/** Most schemas drop a key that they do not know, so a misspelt one would run with the default unseen. */
function misspelling(schema: StandardSchema, conf: JsonObject, params: unknown): string | null {
  const fields = new Set(Object.keys(jsonSchemaOf(schema)?.properties ?? {}));
  const unset = [...fields].filter((field) => !Object.hasOwn(conf, field));
  for (const key of Object.keys(conf)) {
    const hint = fields.has(key) || key in Object(params) ? "" : didYouMean(key, unset);
    if (hint !== "") return `there is no param "${key}".${hint}`;
  }
  return null;
}

/** Why the DAG's `params` refuse this conf, or null if they take it. */
export async function checkConf(loaded: LoadedFile, dagId: string, conf: JsonObject | null): Promise<string | null> {
  try {
    const schema = findDag(loaded, dagId).options.params;
    if (schema === undefined) return null;
    const result = await schema["~standard"].validate(conf ?? {});
    const problem = result.issues === undefined ? misspelling(schema, conf ?? {}, result.value) : issuesOf(result);
    return problem === null ? null : `The conf does not fit the params of DAG "${dagId}": ${problem}`;
  } catch (error) {
    return `The params of DAG "${dagId}" could not be checked: ${messageOf(error)}`;
  }
}
