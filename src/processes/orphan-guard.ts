import { type ChildProcess, spawn } from "node:child_process";

/**
 * Each line is the current list of groups. The pipe closes when this process dies, however it dies.
 * It may die before it hears of a detached child, so each group is frozen, and Linux is asked for its leader's children.
 */
const SCRIPT = `while read -r line; do groups=$line; done
for group in $groups; do kill -s STOP -- "-$group"; done
for group in $groups; do
  children=; read -r children < "/proc/$group/task/$group/children"
  for each in $children $group; do kill -s KILL -- "-$each"; done
done`;

/**
 * Kills task processes and their children if this process dies without doing so. A task cannot be trusted with that,
 * since it may be in a busy loop, so one small `sh` outside every group waits for it.
 */
export class OrphanGuard {
  readonly #groups = new Set<number>();
  #watcher: ChildProcess | undefined;

  add(group: number): void {
    this.#groups.add(group);
    this.#publish();
  }

  remove(group: number): void {
    if (this.#groups.delete(group)) this.#publish();
  }

  #publish(): void {
    if (this.#groups.size === 0) {
      this.#watcher?.stdin?.end("\n");
      this.#watcher = undefined;
      return;
    }
    this.#watcher ??= this.#startWatcher();
    this.#watcher.stdin?.write(`${[...this.#groups].join(" ")}\n`);
  }

  #startWatcher(): ChildProcess {
    const watcher = spawn("/bin/sh", ["-c", SCRIPT, "millrace-guard"], {
      detached: true,
      env: {},
      stdio: ["pipe", "ignore", "ignore"],
    });
    const forget = (): void => {
      if (this.#watcher === watcher) this.#watcher = undefined;
    };
    // One that could not start is tried again at the next change; one that was killed is replaced at once.
    watcher.on("error", forget);
    watcher.on("exit", () => {
      if (this.#watcher !== watcher) return;
      forget();
      this.#publish();
    });
    watcher.stdin?.on("error", () => {});
    return watcher;
  }
}
