import { fork } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { onTestFinished } from "vitest";
import { type ChangeSet, emptyChangeSet } from "../../src/model/store.ts";
import type { StoreOptions } from "../../src/store/open-store.ts";

const MAIN = `
  import { openStore } from "../../src/store/open-store.ts";
  const opening = openStore(JSON.parse(process.argv[2]));
  opening.catch(() => {});
  process.on("disconnect", () => process.exit());
  process.on("message", ([method, argument]) =>
    opening.then((store) => store[method](argument)).then(
      (result) => process.send(result ? "yes" : "ok"),
      (error) => process.send(error.name + ": " + error.message),
    ));`;

/** Inside the project, so that it finds its packages. */
const BUILT = join(import.meta.dirname, "../../node_modules/.cache/millrace", `store-process-${process.pid}.mjs`);

/** Returns a way to remove what it built. */
export function buildStoreProcess(outfile = BUILT): () => void {
  const stdin = { contents: MAIN, resolveDir: import.meta.dirname };
  buildSync({ stdin, outfile, bundle: true, packages: "external", platform: "node", format: "esm" });
  return () => rmSync(outfile);
}

/** A store in a process of its own, to kill or freeze. A call gives `yes` for a result, `ok` for none, or its error. */
export function storeProcess(options: StoreOptions, entry = BUILT) {
  const child = fork(entry, [JSON.stringify(options)], { execArgv: [] });
  onTestFinished(() => void child.kill("SIGKILL"));
  async function call(method: string, argument?: unknown): Promise<string> {
    child.send([method, argument]);
    return (await once(child, "message"))[0];
  }
  return { child, call, commit: (changes: Partial<ChangeSet>) => call("commit", { ...emptyChangeSet(), ...changes }) };
}
