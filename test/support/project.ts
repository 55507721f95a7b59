import { type ChildProcess, spawn } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { listProcessIds } from "../../src/model/system/process-table.ts";

export const ROOT = join(import.meta.dirname, "../..");
export const CLI = join(ROOT, "dist/cli.js");

type Env = Record<string, string | undefined>;

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** A line is split at its spaces. Give a list where a word has one. */
type Line = string | string[];

/** Resolves to the first result of `look` that is truthy and not a throw. */
export function eventually<T>(look: () => T | Promise<T>): Promise<NonNullable<T>> {
  const found = async () => (await look()) || Promise.reject(new Error(`never true: ${look}`));
  return vi.waitFor(found, { timeout: 100_000, interval: 25 }) as Promise<NonNullable<T>>;
}

/** A command that is still running. */
export class Running {
  stdout = "";
  stderr = "";
  readonly child: ChildProcess;
  readonly finished: Promise<Finished>;

  constructor(child: ChildProcess) {
    this.child = child;
    for (const name of ["stdout", "stderr"] as const) {
      child[name]?.setEncoding("utf8").on("data", (text) => {
        this[name] += text;
      });
    }
    this.finished = new Promise((resolve) =>
      child.on("close", (code) => resolve({ code, stdout: this.stdout, stderr: this.stderr })),
    );
  }

  /** Resolves when either stream has said this, and fails if the command ends first. */
  async says(pattern: RegExp): Promise<RegExpExecArray> {
    let ended = false;
    void this.finished.then(() => {
      ended = true;
    });
    await eventually(() => ended || pattern.test(this.stdout + this.stderr));
    expect(this.stdout + this.stderr).toMatch(pattern);
    return pattern.exec(this.stdout + this.stderr)!;
  }

  signal(name: NodeJS.Signals): Promise<Finished> {
    this.child.kill(name);
    return this.finished;
  }
}

/** A user's project in a temporary folder, driven through the built CLI. It sees this checkout's packages. */
export class Project {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), "millrace-")));
  readonly env: Env;
  /** A program that each command is run through, such as `prlimit` with its options. */
  launcher: string[] = [];
  readonly #started: Running[] = [];

  constructor(files: Record<string, string> = {}, env: Env = {}) {
    const inherited = Object.entries(process.env).filter(([name]) => !/^(MILLRACE|AIRFLOW|VITEST)|_COLOR$/.test(name));
    this.env = { ...Object.fromEntries(inherited), MILLRACE_PORT: "0", ...env };
    symlinkSync(join(ROOT, "node_modules"), this.path("node_modules"));
    for (const [file, text] of Object.entries(files)) this.write(file, text);
  }

  path(file: string): string {
    return join(this.dir, file);
  }

  write(file: string, text: string | Uint8Array = ""): void {
    mkdirSync(dirname(this.path(file)), { recursive: true });
    writeFileSync(this.path(file), text);
  }

  /** Empty for a file that is not there. */
  read(file: string): string {
    return existsSync(this.path(file)) ? readFileSync(this.path(file), "utf8") : "";
  }

  spawn(line: Line, { env, input = "" }: { env?: Env; input?: string } = {}): Running {
    const words = typeof line === "string" ? line.split(" ") : line;
    const [program, ...args] = [...this.launcher, process.execPath, CLI, ...words];
    const child = spawn(program, args, { cwd: this.dir, env: { ...this.env, ...env } });
    child.stdin.on("error", () => {}).end(input);
    const running = new Running(child);
    this.#started.push(running);
    return running;
  }

  run(line: Line, options?: { env?: Env; input?: string }): Promise<Finished> {
    return this.spawn(line, options).finished;
  }

  /** Like `run`, but fails unless the command exits with 0. */
  async ok(line: Line, options?: { env?: Env; input?: string }): Promise<Finished> {
    const finished = await this.run(line, options);
    expect(finished.code, `millrace ${line}\n${finished.stderr}`).toBe(0);
    return finished;
  }

  /** The rows of a command that lists. */
  async json(line: Line): Promise<any[]> {
    return JSON.parse((await this.ok(typeof line === "string" ? `${line} -o json` : [...line, "-o", "json"])).stdout);
  }

  /** The command lines of all processes that work in the project's folder, whoever their parent is. Linux only. */
  processes(): string[] {
    return listProcessIds().flatMap((pid) => {
      try {
        return readlinkSync(`/proc/${pid}/cwd`) === this.dir ? `${pid} ${readFileSync(`/proc/${pid}/cmdline`)}` : [];
      } catch {
        return [];
      }
    });
  }

  /** Kills what is still running, and removes the folder. */
  async remove(): Promise<void> {
    await Promise.all(this.#started.map((running) => running.signal("SIGKILL")));
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A project that is removed when the current test ends. */
export function createProject(files?: Record<string, string>, env?: Env): Project {
  const project = new Project(files, env);
  onTestFinished(() => project.remove());
  return project;
}
