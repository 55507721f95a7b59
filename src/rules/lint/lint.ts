import type { Finding } from "../../model/findings.ts";
import type { DagSpec, TaskSpec } from "../../model/spec.ts";
import { graphOf } from "../dag-graph.ts";
import { listNames } from "../phrases.ts";
import { deadTasks } from "./dead-tasks.ts";
import { branchTargetRemarks, type PoolSizes, poolRemarks, templateRemarks } from "./name-remarks.ts";
import { type Remark, type Spell, spellingOf } from "./remark.ts";
import { retryRemarks } from "./retry-remarks.ts";
import { teardownRemarks } from "./teardown-remarks.ts";

function* scheduleRemarks(dag: DagSpec, spell: Spell): Generator<Remark> {
  if (dag.startDateMoves) {
    yield {
      code: "moving-start-date",
      severity: "warning",
      task: null,
      message:
        "has a startDate that follows the clock. It moves each time the file is loaded, and intervals before it get no run.",
      fix: `Write a fixed date${dag.catchup ? "" : ", or leave startDate out: only catchup needs one"}.`,
    };
  }
  if (!dag.catchup || !["cron", "cron_trigger", "every"].includes(dag.schedule.kind)) return;
  for (const task of dag.tasks) {
    if (!task.dependsOnPast && !task.waitForDownstream) continue;
    yield {
      code: "depends-on-past-catchup",
      severity: "warning",
      task,
      message: `has ${spell(task.waitForDownstream ? "waitForDownstream" : "dependsOnPast")} in a DAG with catchup. One failure, however old, holds every later run until someone clears it.`,
      fix: `Use ${spell("taskCatchup")}: true, which makes up for a failure in the next run, or turn catchup off.`,
    };
  }
}

/** One finding for all the tasks with the same remark, as when it comes from `defaultArgs`. */
function gather(dag: DagSpec, remarks: Remark[]): Finding[] {
  const alike = new Map<string, { remark: Remark; tasks: Set<TaskSpec> }>();
  for (const remark of remarks) {
    const { code, task, message, fix } = remark;
    if (dag.ignoreFindings.includes(code) || task?.ignoreFindings.includes(code)) continue;
    const key = `${code}\n${message}\n${fix}`;
    const group = alike.get(key) ?? { remark, tasks: new Set() };
    alike.set(key, group);
    if (task !== null) group.tasks.add(task);
  }
  return [...alike.values()].map(({ remark: { code, severity, task, message, fix }, tasks }) => {
    const taskIds = [...tasks].map(({ id }) => id);
    const subject = task === null ? `DAG "${dag.id}"` : `Task "${task.id}"`;
    const others = taskIds.length > 1 ? ` The same holds for ${listNames(taskIds.slice(1))}.` : "";
    const place = task?.place ?? dag.place;
    return { code, severity, dagId: dag.id, taskIds, place, message: `${subject} ${message}${others}`, fix };
  });
}

/** The costly part, which the web UI would otherwise ask of the scheduler's thread at each visit. */
const knownDead = new WeakMap<DagSpec, Remark[]>();

/** What is wrong with a DAG that loads, errors first. */
export function lint(dag: DagSpec, pools: PoolSizes): Finding[] {
  const graph = graphOf(dag);
  const spell = spellingOf(dag);
  const dead = knownDead.get(dag) ?? deadTasks(graph, spell);
  knownDead.set(dag, dead);
  const remarks = [
    ...dead,
    ...scheduleRemarks(dag, spell),
    ...graph.nodes.flatMap((node) => [
      ...branchTargetRemarks(graph, node),
      ...templateRemarks(node, spell),
      ...poolRemarks(dag, node, pools),
      ...teardownRemarks(node),
      ...retryRemarks(dag, node.spec, spell),
    ]),
  ];
  return gather(dag, remarks).sort((a, b) => a.severity.localeCompare(b.severity));
}
