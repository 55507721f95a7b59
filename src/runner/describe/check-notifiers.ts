import { definitionOf, type Located, listOf } from "../../sdk/definition.ts";
import { NOTIFIER_SCHEMAS } from "../../sdk/schema/notifier-schema.ts";
import type { Problems } from "./problems.ts";

/** Checks the notifiers among the callbacks of a DAG, group, task or listener. */
export function checkNotifiers(at: Located, options: unknown, problems: Problems, above: string[] = []): void {
  for (const [key, value] of Object.entries(options ?? {})) {
    if (key === "defaultArgs" || key === "deadline") checkNotifiers(at, value, problems, [key]);
    if (key !== "callback" && !key.startsWith("on")) continue;
    for (const [index, callback] of listOf(value).entries()) {
      const notifier = definitionOf(callback);
      if (notifier?.type !== "notifier") continue;
      const path = [...above, key, ...(Array.isArray(value) ? [index] : []), notifier.name];
      problems.check(at, NOTIFIER_SCHEMAS[notifier.name], notifier.options, path);
    }
  }
}
