import { UserError } from "../model/errors.ts";
import { instanceName } from "../model/runs.ts";
import type { DagSpec } from "../model/spec.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import { type Duration, parseDuration } from "../model/time/duration.ts";
import { dayIn } from "../model/time/zoned-time.ts";
import type { TryOutcome, TryRequest } from "../model/tries.ts";
import { encodeValue } from "../model/values.ts";
import { FailTask, SkipTask } from "../sdk/endings.ts";
import { shown } from "../sdk/shown.ts";
import type { Script, Step } from "./types.ts";

/** What one pass of a try does once `takesMs` have gone by. With neither `outcome` nor `body`, the real body runs. */
export interface Play {
  takesMs: number;
  outcome?: TryOutcome;
  body?: () => unknown;
}

export type Director = (request: TryRequest) => Play;

const WORDS = ["success", "fail", "fatal", "skip", "not_ready", "hang", "lost", "real"] as const;
const FIELDS = ["output", "error", "takes"];

const throwing = (error: unknown): Play => ({ takesMs: 0, body: () => Promise.reject(error) });
const ending = (outcome: TryOutcome): Play => ({ takesMs: 0, outcome });

/** No line of the user's threw it, so it has no stack. */
const scripted = (error: Error): Play => throwing(Object.assign(error, { stack: "" }));

const PLAYS: Record<Exclude<(typeof WORDS)[number], "success">, Play> = {
  fail: scripted(new Error("scripted failure")),
  fatal: scripted(new FailTask("scripted failure")),
  skip: scripted(new SkipTask("scripted skip")),
  not_ready: ending({ kind: "not_ready" }),
  hang: { takesMs: Infinity },
  lost: ending({ kind: "lost", reason: "scripted loss" }),
  real: { takesMs: 0 },
};

/** A task that others map over gives each of them one item, so that they run. */
function successes({ mappings, tasks }: DagSpec): Map<string, Play> {
  const holders = new Map<string, Record<string, unknown>>();
  for (const { over } of mappings) {
    if ("items" in over || tasks.find(({ id }) => id === over.taskId)?.mapping !== null) continue;
    let parent = holders.get(over.taskId) ?? {};
    holders.set(over.taskId, parent);
    const path = ["output", ...over.path];
    for (const key of path.slice(0, -1)) parent = Object.assign(parent, { [key]: parent[key] ?? {} })[key] as never;
    parent[path.at(-1) as string] = [null];
  }
  return new Map(
    [...holders].map(([id, { output }]) => [id, ending({ kind: "success", output: encodeValue(output) })]),
  );
}

function playOf(step: Step, name: string, success: Play): Play {
  if (step === "success") return success;
  if (typeof step === "string" && Object.hasOwn(PLAYS, step)) return PLAYS[step];
  if (step instanceof Error) return throwing(step);
  const fields = typeof step === "object" && step !== null ? Object.keys(step) : [];
  if (typeof step === "string" || fields.length === 0 || fields.some((field) => !FIELDS.includes(field))) {
    const hint = typeof step === "string" ? didYouMean(step, WORDS) : "";
    const forms = `${WORDS.map((word) => `"${word}"`).join(", ")}, an Error, or { ${FIELDS.join(", ")} }`;
    throw new UserError(`tries: ${shown(step)} for "${name}" is not a step.${hint} A step is ${forms}.`);
  }
  const takesMs = parseDuration((step.takes as Duration | undefined) ?? 0);
  if ("error" in step) return { ...throwing(step.error), takesMs };
  return "output" in step ? { takesMs, body: () => step.output } : { takesMs };
}

function checkNames(spec: DagSpec, names: string[]): void {
  const tasks = new Map(spec.tasks.map((task) => [task.id, task]));
  for (const name of names) {
    const id = name.replace(/\[\d+\]$/, "");
    const task = tasks.get(id);
    if (task === undefined) {
      throw new UserError(`tries: DAG "${spec.id}" has no task ${shown(id)}.${didYouMean(id, tasks.keys())}`);
    }
    if (id !== name && task.mapping === null) throw new UserError(`tries: "${id}" is not mapped. Leave the index out.`);
    if (task.kind === "empty") throw new UserError(`tries: "${id}" is an empty task, which has no try to script.`);
  }
}

/** Each instance goes through its list of steps a pass at a time, and stays on the last. */
export function directorOf(spec: DagSpec, tries: Record<string, Script>, bodies: boolean): Director {
  checkNames(spec, Object.keys(tries));
  const scripts = new Map(Object.entries(tries));
  const plain = ending({ kind: "success" });
  const lists = successes(spec);
  const passes = new Map<string, number>();
  for (const [name, script] of scripts) {
    if (Array.isArray(script) && script.length === 0) throw new UserError(`tries: "${name}" needs at least one step.`);
    if (typeof script !== "function") for (const step of [script].flat()) playOf(step, name, plain);
  }

  return (request) => {
    const { runKey, taskId, mapIndex, tryNumber, logicalDate } = request;
    const name = instanceName(request);
    const success = lists.get(taskId) ?? plain;
    const script = scripts.get(name) ?? scripts.get(taskId);
    let step: Step | undefined;
    if (typeof script === "function") {
      const ds = dayIn(logicalDate, spec.timezone);
      step = script({
        ds,
        logicalDate: new Date(logicalDate),
        mapIndex,
        tryNumber,
        reschedules: request.reschedules ?? 0,
      });
    } else if (script !== undefined) {
      const steps = [script].flat();
      const pass = passes.get(`${runKey} ${name}`) ?? 0;
      passes.set(`${runKey} ${name}`, pass + 1);
      step = steps[Math.min(pass, steps.length - 1)];
    }
    const unscripted = bodies ? PLAYS.real : success;
    const play = step === undefined ? unscripted : playOf(step, name, success);
    const onlyTakes = typeof step === "object" && play.body === undefined;
    return onlyTakes ? { ...unscripted, takesMs: play.takesMs } : play;
  };
}
