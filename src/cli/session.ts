import { constants } from "node:os";
import { type App, openApp } from "../app/app.ts";
import { isProject, requireProject, syncDags } from "../app/dag-folder.ts";
import { readSettings, SETTINGS, type SettingName, type Settings } from "../app/settings.ts";
import { refuseSubfolder } from "../app/subfolder.ts";
import type { EngineScope } from "../model/engine.ts";
import { shellWord } from "../model/text/shell-word.ts";
import type { Context } from "../operations/context.ts";
import { note } from "./terminal.ts";

const SLOW_CLOSE_MS = 1000;

interface Opening {
  /** `watched` for a command that sees runs through. `commands` if left out. */
  scope?: EngineScope;
  /** False for a command that needs no DAG. `retry` also loads again the files that failed; `later` loads none. */
  dags?: false | "retry" | "later";
}

/** What a command runs in. It opens the app on request, and closes it when the command ends. */
export class Session {
  readonly settings: Settings;
  readonly #flags: Partial<Record<SettingName, string>>;
  #app: App | undefined;

  constructor(flags: Partial<Record<SettingName, string>>) {
    this.settings = readSettings(flags);
    this.#flags = flags;
  }

  /** A command to paste into a shell, for the same installation as this one. */
  suggest(...words: string[]): string {
    const { dags, home } = this.#flags;
    const where = [...(dags ? ["--dags", dags] : []), ...(home ? ["--home", home] : [])];
    return ["millrace", ...words, ...where].map(shellWord).join(" ");
  }

  /** The app, with its catalog brought up to date with the DAG folder. */
  async app({ scope, dags }: Opening = {}): Promise<App> {
    if (dags !== false) requireProject(this.settings);
    else if (!(this.#flags.home || process.env[SETTINGS.home.variable] || isProject(this.settings))) {
      refuseSubfolder(this.settings);
      note(["yellow", `There is no project here, so this starts a new home at ${this.settings.home}.`]);
    }
    this.#app ??= await openApp(this.settings, { scope, report: (message) => note(["yellow", message]) });
    if (dags !== false && dags !== "later") await syncDags(this.#app, dags === "retry" ? "failed" : undefined);
    return this.#app;
  }

  async context(opening?: Opening): Promise<Context> {
    return (await this.app(opening)).context();
  }

  /**
   * From now on, SIGTERM lets this process's tries finish and Ctrl-C stops them. A second signal stops them too, and
   * a third exits at once. The result aborts at the first, with the shell's exit status for it as the reason.
   */
  stopOnSignals(listener?: (how: "drain" | "interrupt") => void): AbortSignal {
    const stopping = new AbortController();
    let count = 0;
    for (const name of ["SIGINT", "SIGTERM"] as const) {
      process.on(name, () => {
        const status = 128 + constants.signals[name];
        if (++count > 2) process.exit(status);
        const drains = name === "SIGTERM" && count === 1;
        stopping.abort(status);
        if (this.#app?.host.term !== undefined) {
          note(drains ? "Stopping once the running tasks end. Signal again to stop them now." : "Stopping.");
        }
        listener?.(drains ? "drain" : "interrupt");
        void this.#app?.host.retire(drains ? "drain" : "interrupt");
      });
    }
    return stopping.signal;
  }

  async close(): Promise<void> {
    const host = this.#app?.scope === "watched" ? this.#app.host : undefined;
    const explain = (): void =>
      host?.term && note("Waiting for the tasks that it runs for other commands. Ctrl-C stops them.");
    setTimeout(explain, SLOW_CLOSE_MS).unref();
    await this.#app?.close();
  }
}
