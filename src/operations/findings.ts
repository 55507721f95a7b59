import type { Finding } from "../model/findings.ts";
import type { DagSpec, LoadProblem } from "../model/spec.ts";
import { lint } from "../rules/lint/lint.ts";
import type { Context } from "./context.ts";

/** What `millrace check` says of some DAGs. `store` is only read, and is null where there is no database yet. */
export async function findingsOf(
  { store }: { store: Pick<Context["store"], "pools"> | null },
  ...specs: DagSpec[]
): Promise<Finding[]> {
  const pools = store && new Map((await store.pools()).map(({ name, slots }) => [name, slots]));
  return specs.flatMap((spec) => lint(spec, pools));
}

export function loadFinding({ place, dagId, message, sourceLine }: LoadProblem): Finding {
  return { code: "load-error", severity: "error", dagId, taskIds: [], place, sourceLine, message, fix: null };
}
