import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync } from "node:fs";
import type { Socket } from "node:net";
import { resolve } from "node:path";
import { errorCode, UserError } from "../../model/errors.ts";
import { isoTime } from "../../model/runs.ts";
import { SkipTask } from "../endings.ts";
import type { KindCall } from "../task-kind.ts";
import { outputPipe } from "./output-pipe.ts";

/** How long output is still read after the program has ended, while something that it started holds its pipes. */
const DRAIN_MS = 1000;
/** The pool signals the whole process group. This is for a try that runs outside one, as in a simulation. */
const KILL_AFTER_MS = 5000;
const MAX_QUOTED_LENGTH = 500;

/** What to run. */
export interface Program {
  argv: readonly string[];
  /** What messages call it. Default: `argv[0]`. */
  name?: string;
  /** Added to the environment. */
  env?: Readonly<Record<string, string>>;
  /** From the DAG folder, which is the default. */
  cwd?: string | undefined;
  /** Exit codes that skip the task. Default 99. */
  skipOnExitCode?: number | readonly number[] | null | undefined;
}

/** A program that ended badly. A retry policy can look at `exitCode`, which is null after a signal. */
export class ProgramError extends Error {
  override readonly name = "ProgramError";
  readonly exitCode: number | null;

  constructor(message: string, exitCode: number | null) {
    super(message);
    this.exitCode = exitCode;
    // The frames would be ours, and say nothing about the program.
    this.stack = `${this.name}: ${message}`;
  }

  /** What a rule such as `exception: "75"` matches. */
  get code(): number | undefined {
    return this.exitCode ?? undefined;
  }
}

/** The last line of a stream that is not blank. One longer than `limit` is cut, but stays over it. */
class LastLine {
  #ended = "";
  #open = "";
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  add(text: string): void {
    const cut = text.lastIndexOf("\n") + 1;
    if (cut > 0) {
      const lines = (this.#open + text.slice(0, cut)).trimEnd();
      if (lines !== "") this.#ended = lines.slice(lines.lastIndexOf("\n") + 1);
      this.#open = "";
    }
    if (this.#open.length <= this.#limit) this.#open += text.slice(cut);
  }

  get text(): string {
    return this.#open.trimEnd() || this.#ended;
  }
}

function contextVariables({ request, ctx }: KindCall<unknown, unknown>): Record<string, string> {
  return {
    AIRFLOW_CTX_DAG_ID: request.dagId,
    AIRFLOW_CTX_TASK_ID: request.taskId,
    AIRFLOW_CTX_DAG_RUN_ID: request.runId,
    AIRFLOW_CTX_TRY_NUMBER: String(request.tryNumber),
    AIRFLOW_CTX_MAP_INDEX: String(request.mapIndex),
    AIRFLOW_CTX_LOGICAL_DATE: isoTime(request.logicalDate),
    AIRFLOW_CTX_DATA_INTERVAL_START: isoTime(request.intervalStart),
    AIRFLOW_CTX_DATA_INTERVAL_END: isoTime(request.intervalEnd),
    AIRFLOW_CTX_IDEMPOTENCY_KEY: ctx.idempotencyKey,
  };
}

function notStarted(error: unknown, name: string, cwd: string | undefined): unknown {
  const reasons: Record<string, string> = {
    ENOENT: "it, or the interpreter on its #! line, was not found. Install it, or give its path",
    EACCES: "it is not executable. Run chmod +x on it, or name its interpreter first",
    E2BIG: "its arguments and variables are too long. Pass large data in a file",
  };
  const noFolder = cwd !== undefined && !existsSync(cwd);
  const reason = noFolder ? `there is no folder ${cwd}` : reasons[errorCode(error)];
  return reason === undefined ? error : new UserError(`Cannot run ${name}: ${reason}.`);
}

async function drained(streams: Socket[]): Promise<void> {
  const open = streams.filter((stream) => !stream.closed);
  if (open.length === 0) return;
  const timer = setTimeout(() => setImmediate(() => open.map((stream) => stream.destroy())), DRAIN_MS);
  await Promise.all(open.map((stream) => once(stream, "close")));
  clearTimeout(timer);
}

async function exitOf(child: ChildProcess, signal: AbortSignal): Promise<void> {
  let killer: NodeJS.Timeout | undefined;
  const killLater = (): void => {
    killer = setTimeout(() => child.kill("SIGKILL"), KILL_AFTER_MS);
  };
  signal.addEventListener("abort", killLater);
  try {
    await once(child, "exit");
  } finally {
    clearTimeout(killer);
    signal.removeEventListener("abort", killLater);
  }
}

/** Runs a program with its output in the try's log, and resolves to the last line of its stdout. */
export async function runProgram(call: KindCall<unknown, unknown>, program: Program): Promise<string> {
  const { argv, skipOnExitCode = 99 } = program;
  const [file = "", ...args] = argv;
  const name = program.name ?? file;
  const { signal } = call.ctx;
  signal.throwIfAborted();
  // A remote worker may have no DAG folder.
  const cwd = program.cwd || existsSync(call.dagsFolder) ? resolve(call.dagsFolder, program.cwd ?? "") : undefined;
  const env = { PYTHONUNBUFFERED: "1", ...process.env, ...contextVariables(call), ...program.env };
  const pipes = [outputPipe(), outputPipe()];
  const [stdout, stderr] = [new LastLine(call.limits.maxOutputBytes), new LastLine(MAX_QUOTED_LENGTH)];
  const streams = pipes.flatMap((pipe) => pipe?.reader.resume() ?? []);
  let child: ChildProcess;
  try {
    try {
      child = spawn(file, args, { cwd, env, stdio: ["ignore", ...pipes.map((pipe) => pipe?.fd ?? "pipe")] });
    } finally {
      for (const pipe of pipes) if (pipe) closeSync(pipe.fd);
    }
    for (const [index, last] of [stdout, stderr].entries()) {
      streams[index] = pipes[index]?.reader ?? (child.stdio[index + 1] as Socket);
      streams[index].setEncoding("utf8").on("data", (text: string) => {
        call.write(text);
        last.add(text);
      });
    }
    await exitOf(child, signal);
  } catch (error) {
    throw notStarted(error, name, cwd);
  }
  await drained(streams);
  signal.throwIfAborted();
  const { exitCode, signalCode } = child;
  const ending = exitCode === null ? `${name} was ended by ${signalCode}` : `${name} exited with code ${exitCode}`;
  // Quoted whole or not at all, since half a secret would not be masked.
  const lastWords = [stderr.text, stdout.text].find((line) => line !== "" && line.length <= MAX_QUOTED_LENGTH);
  const message = lastWords === undefined ? ending : `${ending}: ${lastWords.trim()}`;
  if (exitCode !== null && [skipOnExitCode].flat().includes(exitCode)) throw new SkipTask(message);
  if (exitCode !== 0) throw new ProgramError(message, exitCode);
  return stdout.text;
}
