import { messageOf } from "../model/errors.ts";
import { cutShort } from "../model/text/cut-short.ts";
import type { TryOutcome } from "../model/tries.ts";
import type { TaskContext } from "../sdk/context.ts";
import { mappedGroupOf } from "../sdk/definition.ts";
import { FailTask } from "../sdk/endings.ts";
import { shown } from "../sdk/shown.ts";
import { storable } from "../sdk/storable.ts";
import type { AnyKind, KindCall } from "../sdk/task-kind.ts";
import { renderer } from "../sdk/templates/renderer.ts";
import { branchChoice } from "./branch-choice.ts";
import { judgeChecks } from "./check-results.ts";
import type { Attempt } from "./task-context.ts";

const MAX_LABEL_LENGTH = 250;

type Body = (ctx: TaskContext) => unknown;

/** A label is only for show, so one that throws must not stop the work. */
function noteLabel(label: Body, ctx: TaskContext, host: Attempt["host"]): void {
  try {
    host.note({ label: cutShort(String(label(ctx)), MAX_LABEL_LENGTH - 1) });
  } catch (error) {
    ctx.log.warn("The label could not be made:", messageOf(error));
  }
}

const labelOf = (task: Attempt["task"]): Body | undefined =>
  (task.options.label ?? mappedGroupOf(task)?.options.label) as Body | undefined;

/** For a failed try, whose index alone does not say which file or region it had. A success is spared the message. */
export function labelByItem({ task, host }: Attempt, ctx: TaskContext): void {
  const { item } = ctx as { item?: unknown };
  // Cutting a long one could leave half of a secret, which no mask would know.
  const fits = typeof item === "string" && item.length <= MAX_LABEL_LENGTH;
  if (fits && labelOf(task) === undefined) host.note({ label: item });
}

function kindCall({ task, request, host }: Attempt, ctx: TaskContext): KindCall<unknown, unknown> {
  return {
    body: task.body,
    options: task.options,
    ctx,
    note: (notes) => host.note(notes),
    write: (text) => host.write(text),
    dagsFolder: host.dagsFolder,
    limits: host.limits,
    services: host.services,
    request,
    definition: task,
  };
}

/** Calls the user's function, or the `run` of the task's kind. */
export function runBody(attempt: Attempt, ctx: TaskContext): unknown {
  const { task, host } = attempt;
  const label = labelOf(task);
  if (label !== undefined) noteLabel(label, ctx, host);
  if (task.custom === null) return (task.body as Body | undefined)?.(ctx);
  return (task.custom as AnyKind).run(kindCall(attempt, ctx));
}

/** Leaves the task's rendered fields in the try's notes, and does none of its work. */
export async function renderFields(attempt: Attempt, ctx: TaskContext): Promise<TryOutcome> {
  const kind = attempt.task.custom as AnyKind | null;
  const call = kindCall(attempt, ctx);
  const render = renderer(call);
  const asText = kind?.render ? {} : (kind?.templates?.(call.body, call.options) ?? {});
  for (const [field, template] of Object.entries(asText)) await render.text(field, template);
  await kind?.render?.(call);
  return { kind: "success" };
}

/** What the body's result means for its kind of task. Throws `FailTask` for one that the kind cannot take. */
export function outcomeOf(attempt: Attempt, result: unknown): TryOutcome {
  const { task, host } = attempt;
  if (task.kind === "sensor" && !result) return { kind: "not_ready" };
  if (task.kind === "check") judgeChecks(attempt, result);
  const outcome: TryOutcome = { kind: "success" };
  if (task.kind === "branch") outcome.choice = branchChoice(task, result);
  if (task.kind === "short_circuit") {
    if (typeof result !== "boolean") {
      throw new FailTask(`A short-circuit must return true or false, but this returned ${shown(result)}.`);
    }
    outcome.choice = result;
  }
  if (result !== undefined) outcome.output = storable(result, "output", host);
  return outcome;
}
