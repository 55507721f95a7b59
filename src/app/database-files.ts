import { existsSync } from "node:fs";
import { join } from "node:path";
import { HOME_FILES } from "../store/home.ts";
import type { Settings } from "./settings.ts";

export { SCHEMA_VERSION } from "../store/schema.ts";
export { backUp } from "../store/upkeep/backup.ts";
export { copyToPostgres } from "../store/upkeep/copy-to-postgres.ts";

/** Where the key of the variables and connections is. Undefined until one is needed. */
export function keyPlace({ home, secretKey }: Settings): string | undefined {
  if (secretKey !== undefined) return "MILLRACE_SECRET_KEY";
  const path = join(home, HOME_FILES.key);
  return existsSync(path) ? path : undefined;
}
