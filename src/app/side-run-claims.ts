import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorCode } from "../model/errors.ts";
import { isRunning } from "../model/system/process-table.ts";
import { HOME_FILES, prepareHome } from "../store/home.ts";

/** A file under this process's own id is from an earlier one, as in a container. */
const isAnothers = (pid: number): boolean => pid !== process.pid && isRunning(pid);

/**
 * A side run has no interval by which the same command could find it again. So `run` keeps its runs' ids in a file
 * named for the request and its own process. When that process is gone, the next such request takes the file over.
 */
export class SideRunClaim {
  readonly #folder: string;
  readonly #prefix: string;
  readonly #file: string;

  constructor(home: string, request: unknown) {
    this.#folder = join(home, HOME_FILES.unfinished);
    this.#prefix = `${createHash("sha256").update(JSON.stringify(request)).digest("hex").slice(0, 32)}.`;
    this.#file = join(this.#folder, this.#prefix + process.pid);
    prepareHome(home);
    mkdirSync(this.#folder, { recursive: true });
  }

  /** The runs that such a command left behind, if one did. Of two that ask at once, only one gets them. */
  inherit(): string[] {
    for (const name of readdirSync(this.#folder)) {
      if (!name.startsWith(this.#prefix) || isAnothers(Number(name.slice(this.#prefix.length)))) continue;
      try {
        renameSync(join(this.#folder, name), this.#file);
        return readFileSync(this.#file, "utf8").split("\n");
      } catch (error) {
        if (errorCode(error) !== "ENOENT") throw error;
      }
    }
    return [];
  }

  hold(runIds: string[]): void {
    writeFileSync(this.#file, runIds.join("\n"));
  }

  release(): void {
    rmSync(this.#file, { force: true });
  }
}
