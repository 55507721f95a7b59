import { DAG_DEFAULTS } from "../../model/defaults.ts";
import { LIMIT_SETTINGS, type Limits } from "../../model/limits.ts";
import type { DagSpec } from "../../model/spec.ts";
import { parseDate } from "../../model/time/dates.ts";
import { checkCron } from "../../rules/cron.ts";
import type { DagDefinition, TaskDefinition } from "../../sdk/definition.ts";
import { type CheckedDag, dagOptions } from "../../sdk/schema/dag-schema.ts";
import { graphOf } from "../dag-graph.ts";
import { issuesOf, jsonSchemaOf } from "../params.ts";
import { checkMembers } from "./check-members.ts";
import { type Problems, spelt } from "./problems.ts";
import { taskOrder } from "./task-order.ts";
import { callbackCounts, defined, taskSpec } from "./task-spec.ts";

const SHOWN_OF_CYCLE = 20;

function checkTiming(dag: DagDefinition, options: CheckedDag, problems: Problems): Partial<DagSpec> {
  const { schedule, timezone = DAG_DEFAULTS.timezone, startDate: start, endDate: end } = options;
  if (schedule && "expression" in schedule) problems.read(dag, "schedule", () => checkCron(schedule.expression));
  const startDate =
    start === undefined ? start : problems.read(dag, "startDate", () => parseDate(start, timezone).from);
  const endDate = end === undefined ? end : problems.read(dag, "endDate", () => parseDate(end, timezone).to);
  const startName = spelt(dag, "startDate");
  if (startDate !== undefined && endDate !== undefined && endDate < startDate) {
    problems.add(dag, `${spelt(dag, "endDate")} is before ${startName}, so it would never run. Mend one.`, ["endDate"]);
  }
  if (options.catchup && start === undefined && schedule && schedule.kind !== "assets" && schedule.kind !== "once") {
    problems.add(dag, `catchup needs a ${startName} to catch up from. Add one, or remove catchup.`, ["catchup"]);
  }
  return defined({ schedule: schedule ?? undefined, timezone, startDate, endDate });
}

/** A run that a schedule makes has no conf. */
function checkScheduledParams(dag: DagDefinition, { schedule, params }: CheckedDag, problems: Problems): void {
  const result = schedule ? params?.["~standard"].validate({}) : undefined;
  if (result instanceof Promise) result.catch(() => {});
  else if (result?.issues !== undefined) {
    const message = `a scheduled run has no conf, which params refuse (${issuesOf(result)}). Give each param a default, or remove the schedule.`;
    problems.add(dag, message, ["params"]);
  }
}

function orderedTasks(dag: DagDefinition, problems: Problems): TaskDefinition[] {
  const graph = graphOf(dag);
  for (const mistake of dag.mistakes) problems.add(mistake, mistake.message);
  for (const { at, message, path } of graph.mistakes) problems.add(at, message, path);
  const found = taskOrder(dag.tasks, graph);
  if ("order" in found) return found.order;
  const [first] = found.cycle as [TaskDefinition];
  const ids = found.cycle.map(({ id }) => id);
  if (ids.length > SHOWN_OF_CYCLE) ids.splice(SHOWN_OF_CYCLE / 2, ids.length - SHOWN_OF_CYCLE, "…");
  problems.add(
    first,
    `it waits for itself, in the cycle ${[...ids, first.id].join(" → ")}. Remove one of these edges.`,
    ["after"],
  );
  return [];
}

/** Undefined for a DAG with a problem. */
export function dagSpec(dag: DagDefinition, limits: Limits, problems: Problems): DagSpec | undefined {
  if (dag.tasks.length > limits.maxTasksPerDag) {
    const limit = `${limits.maxTasksPerDag} (${LIMIT_SETTINGS.maxTasksPerDag})`;
    return problems.add(
      dag,
      `it has ${dag.tasks.length + dag.surplusTasks} tasks, and the limit is ${limit}. Use map for tasks that are alike, or split it.`,
    );
  }
  problems.checkId(dag, dag.id);
  const options = problems.check(dag, dagOptions, dag.options) ?? {};
  const timing = checkTiming(dag, options, problems);
  checkScheduledParams(dag, options, problems);
  const members = checkMembers(dag, options.defaultArgs ?? {}, limits, problems);
  const order = orderedTasks(dag, problems);
  if (problems.list.length > 0) return undefined;
  return {
    id: dag.id,
    ...DAG_DEFAULTS,
    ...timing,
    ...defined({
      catchup: options.catchup,
      maxActiveRuns: options.maxActiveRuns,
      maxActiveTasks: options.maxActiveTasks,
      dagrunTimeoutMs: options.dagrunTimeout,
      deadlineMs: options.deadline?.after,
      runOutcome: options.runOutcome,
      params: options.params && { jsonSchema: jsonSchemaOf(options.params) },
      isPausedUponCreation: options.isPausedUponCreation,
      description: options.description,
      ignoreFindings: options.ignoreFindings,
    }),
    tags: [...new Set(options.tags)],
    macros: Object.keys(options.userDefinedMacros ?? {}),
    callbacks: callbackCounts({
      success: options.onSuccessCallback,
      failure: options.onFailureCallback,
      deadline: options.deadline?.callback,
    }),
    tasks: order.flatMap((task) => {
      const checked = members.tasks.get(task);
      return checked
        ? { ...taskSpec(task, checked.options), templates: checked.templates, place: problems.placeOf(task) }
        : [];
    }),
    mappings: members.mappings,
    groups: dag.groups.map(({ id, group, mapped, options: { doc } }) => ({
      id,
      parent: group?.id ?? null,
      mapped,
      doc: (doc as string | undefined) ?? null,
    })),
    place: problems.placeOf(dag),
  };
}
