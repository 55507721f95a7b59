import { unescape as unescapeUrl } from "node:querystring";
import { isSensitiveName, type SecretMasker } from "../model/text/secret-masker.ts";

/** Tasks get these through `ctx.variable` and `ctx.connection`, which is how their secrets come to be masked. */
const SERVED = /^(AIRFLOW|MILLRACE)_(VAR|CONN)_/;
const OWN_SERVER = /^MILLRACE_(DATABASE|REDIS)_URL$/;
/** Every process would fight over the debugger's port, or wait for a debugger. */
const INSPECT_FLAG = /(^|\s)--inspect(-port\s+\S+|\S*)/g;

function isOwnSecret(name: string): boolean {
  return name.startsWith("MILLRACE_") && (OWN_SERVER.test(name) || /_KEYS?$/.test(name) || isSensitiveName(name));
}

/** What a task process inherits of `env`. Millrace's own secrets are left out, and `masker` learns them. */
export function taskEnvironment(env: NodeJS.ProcessEnv, masker: SecretMasker): NodeJS.ProcessEnv {
  const inherited: NodeJS.ProcessEnv = {};
  for (const [name, value = ""] of Object.entries(env)) {
    if (SERVED.test(name)) continue;
    if (!isOwnSecret(name)) {
      inherited[name] = name === "NODE_OPTIONS" ? value.replace(INSPECT_FLAG, "") : value;
    } else if (!OWN_SERVER.test(name)) {
      masker.add(value);
    } else if (URL.canParse(value)) {
      const url = new URL(value);
      masker.add(url.password);
      masker.add(url.searchParams.get("password") ?? "");
      masker.add(unescapeUrl(url.password));
    }
  }
  return inherited;
}
