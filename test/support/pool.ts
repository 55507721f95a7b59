import { EventEmitter, once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { Bundle } from "../../src/model/catalog.ts";
import { DEFAULT_LIMITS } from "../../src/model/limits.ts";
import type { TryKey } from "../../src/model/runs.ts";
import { readProcess } from "../../src/model/system/process-table.ts";
import type { TryRequest } from "../../src/model/tries.ts";
import { decodeValue } from "../../src/model/values.ts";
import type { PoolOptions } from "../../src/processes/pool-options.ts";
import { ProcessPool } from "../../src/processes/process-pool.ts";
import { bundleOf, RUNNER_PATH, requestFor } from "./bundle.ts";

export const isAlive = (pid: number) => readProcess(pid) !== undefined;

/** A real pool around one DAG file, with its logs in memory. It has one slot unless told otherwise. */
export async function openPool(source: string, options: Partial<PoolOptions> = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "millrace-pool-")));
  const bundles = new Map<string, Bundle>();
  const chunks = new Map<number, Uint8Array[]>();
  const appended = new EventEmitter().setMaxListeners(0);
  const pool = new ProcessPool({
    runnerPath: RUNNER_PATH,
    dagsFolder: folder,
    size: 1,
    limits: DEFAULT_LIMITS,
    bundle: async (hash) => bundles.get(hash),
    services: {} as any,
    logs: {
      async append({ tryNumber }, chunk) {
        if (!chunks.get(tryNumber)?.push(chunk)) chunks.set(tryNumber, [chunk]);
        appended.emit("chunk");
      },
    },
    ...options,
  });
  onTestFinished(async () => {
    await pool.close();
    rmSync(folder, { recursive: true });
  });

  async function add(text: string, file?: string) {
    const bundle = await bundleOf(folder, text, file);
    bundles.set(bundle.hash, bundle);
    return bundle;
  }
  const bundle = await add(source);
  const logOf = ({ tryNumber }: TryKey) => Buffer.concat(chunks.get(tryNumber) ?? []).toString();

  function start(taskId: string, fields?: Partial<TryRequest>) {
    const request = requestFor(bundle, taskId, fields);
    const done = pool.runTry(request).then(({ outcome, notes }) => ({
      outcome: outcome as any,
      output: (outcome.kind === "success" ? decodeValue(outcome.output) : undefined) as any,
      log: logOf(request),
      notes,
    }));
    /** Resolves to the log once it holds `text`. */
    async function logged(text: string) {
      while (!logOf(request).includes(text)) await once(appended, "chunk");
      return logOf(request);
    }
    return { request, done, logged, stop: () => pool.stop(request.token, "it was cleared") };
  }
  const run = (taskId: string, fields?: Partial<TryRequest>) => start(taskId, fields).done;
  return { pool, folder, bundle, add, start, run, logOf };
}
