import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import type { SyncOptions } from "../../src/loader/folder-changes.ts";
import { syncFolder } from "../../src/loader/sync-folder.ts";
import { DEFAULT_LIMITS, type Limits } from "../../src/model/limits.ts";
import { systemClock } from "../../src/model/time/clock.ts";
import type { TryRequest } from "../../src/model/tries.ts";
import { decodeValue } from "../../src/model/values.ts";
import { describeProblem, importErrors } from "../../src/operations/dags.ts";
import { ProcessPool } from "../../src/processes/process-pool.ts";
import { openMemoryStore } from "../../src/store/open-store.ts";
import { RUNNER_PATH, requestFor } from "./bundle.ts";

type Files = Record<string, string | Uint8Array>;

/** A file with one DAG, whose task `t` returns `result`. */
export const dagFile = (id: string, result = "1", top = "") =>
  `import { dag } from "millrace"; ${top}\nexport const d = dag("${id}");\nd.task("t", async () => ${result});\n`;

/** A DAG folder in a project with no packages, with a real pool and a catalog. Paths start from the DAG folder. */
export async function openDagFolder(files: Files, overrides: Partial<Limits> = {}) {
  const project = realpathSync(mkdtempSync(join(tmpdir(), "millrace-folder-")));
  const dagsFolder = join(project, "dags");
  const limits = { ...DEFAULT_LIMITS, ...overrides };
  const store = await openMemoryStore();
  const { catalog } = store;
  const services: any = { variable: async () => null, connection: async () => null };
  const pool = new ProcessPool({
    runnerPath: RUNNER_PATH,
    dagsFolder,
    size: 1,
    limits,
    bundle: catalog.bundle,
    services,
    logs: store.logs,
  });
  onTestFinished(async () => {
    await pool.close();
    await store.close();
    rmSync(project, { recursive: true });
  });

  const path = (file: string) => join(dagsFolder, file);
  function write(more: Files) {
    for (const [file, text] of Object.entries(more)) {
      mkdirSync(dirname(path(file)), { recursive: true });
      writeFileSync(path(file), text);
    }
  }
  write(files);

  const described: string[] = [];
  const describe: SyncOptions["describe"] = (bundle) => {
    described.push(bundle.file);
    return pool.describe(bundle);
  };
  const options: SyncOptions = { dagsFolder, catalog, describe, clock: systemClock, limits, pausedByDefault: false };
  const version = async (dagId: string) => (await catalog.version((await catalog.dag(dagId))!.version))!;

  return {
    options,
    store,
    path,
    write,
    version,
    remove: (file: string) => rmSync(path(file), { recursive: true }),
    /** Writes `edits`, and resolves to the files whose code the sync then ran. */
    async sync(edits: Files = {}, more: Partial<SyncOptions> = {}) {
      write(edits);
      await syncFolder({ ...options, ...more });
      return described.splice(0).sort();
    },
    dagIds: async () => (await catalog.dags()).filter(({ stale }) => !stale).map(({ dagId }) => dagId),
    problems: async () => (await importErrors({ store })).map(describeProblem),
    /** Runs a task from its stored bundle, and gives its output, or else its outcome. */
    async run(dagId: string, taskId = "t", fields: Partial<TryRequest> = {}): Promise<any> {
      const bundle = await catalog.bundle(fields.bundle ?? (await version(dagId)).bundle);
      const { outcome } = await pool.runTry(requestFor(bundle!, taskId, { dagId, ...fields }));
      return outcome.kind === "success" ? decodeValue(outcome.output) : outcome;
    },
  };
}
