import type { DagVersion } from "../model/catalog.ts";
import { UserError } from "../model/errors.ts";
import { LIMIT_SETTINGS } from "../model/limits.ts";
import type { JsonObject } from "../model/spec.ts";
import type { Context } from "./context.ts";

/** The conf to store for a new run, after the size limit and the DAG's `params` have passed it. Empty counts as none. */
export async function acceptConf(
  context: Context,
  version: DagVersion,
  given: JsonObject | null | undefined,
): Promise<JsonObject | null> {
  const conf = given ?? {};
  const bytes = Buffer.byteLength(JSON.stringify(conf));
  if (bytes > context.limits.maxConfBytes) {
    throw new UserError(
      `The conf is ${bytes} bytes, and the limit is ${context.limits.maxConfBytes}. ` +
        `Pass a path to the data instead, or raise ${LIMIT_SETTINGS.maxConfBytes}.`,
    );
  }
  // No conf is checked too: the schema may have a field without a default.
  const complaint = version.spec.params === null ? null : await context.checkConf(version, conf);
  if (complaint !== null) throw new UserError(complaint);
  return Object.keys(conf).length === 0 ? null : conf;
}
