import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { type App, openApp } from "../src/app/app.ts";
import { syncDags } from "../src/app/dag-folder.ts";
import { readSettings } from "../src/app/settings.ts";
import { awaitCallbacks, awaitWork } from "../src/app/waiting.ts";
import { isoTime } from "../src/model/runs.ts";
import { triggerRange } from "../src/operations/trigger.ts";
import { elapsedMs } from "./measure.ts";

/** The benchmark runs from its build folder. */
export const ROOT = join(import.meta.dirname, "../../..");
const CLI = join(ROOT, "dist/cli.js");
const MINUTE_MS = 60_000;

/** Options for a DAG with an interval for every minute of 2020, so that a scheduler makes no run of it unasked. */
export const PAST_MINUTES = 'schedule: "* * * * *", startDate: "2020-01-01", endDate: "2020-12-31"';
export const minute = (nth: number): string => isoTime(Date.UTC(2020, 0, 1) + nth * MINUTE_MS);

/** A file whose DAG is `d`. */
export function dagFile(id: string, body: string, options = PAST_MINUTES): Record<string, string> {
  return {
    [`dags/${id}.ts`]: `import { dag } from "millrace";\nexport const d = dag("${id}", { ${options} });\n${body}\n`,
  };
}

export interface Service {
  pid: number;
  /** All that it has printed. */
  output: string;
}

/** A user's project in a temporary folder, with default settings but for `env`. */
export class Project {
  readonly dir = mkdtempSync(join(tmpdir(), "millrace-bench-"));
  readonly env: NodeJS.ProcessEnv;
  readonly #children: ChildProcess[] = [];
  #app: Promise<App> | undefined;
  #minutesUsed = 0;

  constructor(files: Record<string, string>, env: Record<string, string> = {}) {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("MILLRACE_"));
    const folders = { MILLRACE_DAGS: join(this.dir, "dags"), MILLRACE_HOME: join(this.dir, ".millrace") };
    this.env = { ...Object.fromEntries(inherited), ...folders, MILLRACE_PORT: "0", NO_COLOR: "1", ...env };
    symlinkSync(join(ROOT, "node_modules"), join(this.dir, "node_modules"));
    this.write(files);
  }

  write(files: Record<string, string>): void {
    for (const [file, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.dir, file)), { recursive: true });
      writeFileSync(join(this.dir, file), text);
    }
  }

  /** Runs a command to its end, which must be a success, and gives what it printed. */
  async cli(...args: string[]): Promise<string> {
    return (await this.#execute(args)).stdout;
  }

  /** The same for a line of words, with what it said on standard error too. */
  readonly said = async (line: string): Promise<string> => {
    const { stdout, stderr } = await this.#execute(line.split(" "));
    return stdout + stderr;
  };

  #execute(args: string[]): Promise<{ stdout: string; stderr: string }> {
    return promisify(execFile)(process.execPath, [CLI, ...args], { cwd: this.dir, env: this.env, maxBuffer: Infinity });
  }

  /** Starts a command that stays, and resolves once it has printed `ready`. */
  service(args: string[], ready: RegExp): Promise<Service> {
    const child = spawn(process.execPath, [CLI, ...args], {
      cwd: this.dir,
      env: this.env,
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.#children.push(child);
    const service = { pid: child.pid as number, output: "" };
    return new Promise((resolve, reject) => {
      child.on("close", () => reject(new Error(`millrace ${args.join(" ")} ended:\n${service.output}`)));
      child.stderr.on("data", (chunk) => {
        service.output += chunk;
        if (ready.test(service.output)) resolve(service);
      });
    });
  }

  start(): Promise<Service> {
    return this.service(["start"], /The scheduler is running/);
  }

  /** The same wiring as `millrace run` has, in this process, so that it stays warm as a peer's worker does. */
  app(): Promise<App> {
    this.#app ??= openApp(readSettings({}, this.env), { scope: "watched", report: console.error }).then(async (app) => {
      await syncDags(app);
      return app;
    });
    return this.#app;
  }

  /** From asking for `count` new runs until their last result is stored and their callbacks are out. All must succeed. */
  async runMs(dagId: string, count = 1): Promise<number> {
    const app = await this.app();
    const { signal } = new AbortController();
    const range = { dagId, start: minute(this.#minutesUsed), end: minute(this.#minutesUsed + count - 1) };
    this.#minutesUsed += count;
    let keys: number[] = [];
    const ms = await elapsedMs(async () => {
      keys = (await triggerRange(app.context(), range)).map(({ key }) => key);
      await awaitWork(app, { dagId, keys }, signal);
      await awaitCallbacks(app, { dagId, keys }, signal);
    });
    const succeeded = await app.store.runs.count({ keys, states: ["success"] });
    if (succeeded !== count) throw new Error(`${succeeded} of ${count} runs of ${dagId} succeeded`);
    return ms;
  }

  /** Ends its services. */
  async stop(): Promise<void> {
    for (const child of this.#children) if (child.kill("SIGINT")) await once(child, "close");
  }

  async close(): Promise<void> {
    await (await this.#app)?.close();
    await this.stop();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

export async function withProject<T>(
  files: Record<string, string>,
  use: (project: Project) => Promise<T>,
  env?: Record<string, string>,
): Promise<T> {
  const project = new Project(files, env);
  try {
    return await use(project);
  } finally {
    await project.close();
  }
}
