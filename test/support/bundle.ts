import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { bundleFiles } from "../../src/loader/bundle-files.ts";
import type { Bundle } from "../../src/model/catalog.ts";
import type { TryRequest } from "../../src/model/tries.ts";

export const RUNNER_PATH = fileURLToPath(new URL("../../dist/runner.js", import.meta.url));

const PRELUDE = `import { dag } from "millrace"; import * as cp from "node:child_process"; import * as fs from "node:fs"; import { setTimeout as sleep } from "node:timers/promises"; export const d = dag("d"); const forever = () => new Promise(() => setInterval(() => {}, 1000));`;

/** Bundles `source`, which finds the DAG `d`, `cp`, `fs`, `sleep` and `forever()` declared. */
export async function bundleOf(folder: string, source: string, file = "d.ts"): Promise<Bundle> {
  writeFileSync(join(folder, file), PRELUDE + source);
  const [bundled] = await bundleFiles(folder, [file]);
  if (!bundled?.code) throw new Error(JSON.stringify(bundled?.problems));
  return { hash: randomUUID(), file, code: bundled.code, sources: bundled.sources };
}

let tries = 0;

/** Each has a try number, and so a log, of its own. */
export function requestFor(bundle: Bundle, taskId: string, fields: Partial<TryRequest> = {}): TryRequest {
  const run = { runKey: 1, dagId: "d", runId: "r", logicalDate: 0, intervalStart: 0, intervalEnd: 0 };
  const own = { token: randomUUID(), bundle: bundle.hash, taskId, mapIndex: -1, tryNumber: ++tries, timeoutMs: null };
  return { ...run, runType: "manual", ...own, ...fields };
}
