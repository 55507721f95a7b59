import { expect } from "vitest";
import { DEFAULT_LIMITS } from "../../src/model/limits.ts";
import type { TryOutcome } from "../../src/model/tries.ts";
import type { Why } from "../../src/model/views.ts";
import { clearTasks } from "../../src/operations/clear.ts";
import type { Context } from "../../src/operations/context.ts";
import { type Question, why } from "../../src/operations/why/why.ts";
import { dagSpec, openRig, type Rig, type Script, time } from "../support/rig.ts";

export const contextOf = (rig: Rig): Context =>
  ({
    store: rig.store,
    clock: rig.clock,
    limits: DEFAULT_LIMITS,
    send: (command: any) => rig.do(command),
    until: async () => {},
  }) as unknown as Context;

export interface Answer extends Why {
  text: string;
  roots: string[];
  /** Each command as one line, and each edit. */
  advice: string[];
}

/** As if the rig's engine were a scheduler, unless `scope` is null. */
export async function ask(rig: Rig, question: Partial<Question> = {}, scope: "all" | null = "all"): Promise<Answer> {
  const answer = await why(contextOf(rig), { dagId: "d", ...question }, scope ?? undefined);
  return {
    ...answer,
    text: answer.lines.map(({ depth, text }) => "  ".repeat(depth) + text).join("\n"),
    roots: answer.lines.flatMap(({ root }) => root ?? []),
    advice: answer.fixes.map(({ advice, command }) => command?.join(" ") ?? advice),
  };
}

/** Carries out the last fix, which has to be a `tasks clear`. */
export async function obey(rig: Rig, { fixes }: Why) {
  const words = fixes.at(-1)!.command!;
  expect(words.slice(0, 2)).toEqual(["tasks", "clear"]);
  const value = (flag: string) => (words.includes(flag) ? words[words.indexOf(flag) + 1] : undefined);
  const runId = value("--run-id");
  await clearTasks(contextOf(rig), {
    dagId: words[2]!,
    runIds: runId === undefined ? undefined : [runId],
    taskPattern: value("-t"),
    mapIndex: value("--map-index") === undefined ? undefined : Number(value("--map-index")),
    start: value("-s"),
    end: value("-e"),
    downstream: words.includes("--downstream"),
    onlyFailed: words.includes("--only-failed"),
  });
}

export const date = "2026-03-09";
export const RUN = "manual__2026-03-09T00:00:00+00:00";
export const HOUR = 3_600_000;
export const by =
  (outcomes: Record<string, ReturnType<Script>>): Script =>
  ({ taskId }) =>
    outcomes[taskId];
export const chose = (choice: string[] | boolean): TryOutcome => ({ kind: "success", choice });
export const days = (count: number) =>
  Array.from({ length: count }, (_, n) => new Date(time("2020-01-01") + n * 24 * HOUR).toISOString().slice(0, 10));

export async function ran(
  tasks: Parameters<typeof dagSpec>[0],
  outcomes: Parameters<typeof by>[0] = {},
  dag = {},
  engine = {},
) {
  const rig = await openRig(dagSpec(tasks, dag), by(outcomes), engine);
  await rig.run();
  return rig;
}
