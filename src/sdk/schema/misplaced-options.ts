import { didYouMean } from "../../model/text/nearest-name.ts";
import { DAG_SHAPE } from "./dag-schema.ts";
import { DEFAULT_ARGS_SHAPE } from "./task-schema.ts";

/** Names from Airflow and other tools, with ours. */
const OUR_NAMES: Record<string, string[]> = {
  schedule: ["scheduleInterval", "timetable", "cron"],
  after: ["dependsOn", "dependencies", "upstream", "needs"],
  executionTimeout: ["timeout"],
  dagrunTimeout: ["timeout"],
  maxActiveTasks: ["concurrency"],
  maxActiveTisPerDag: ["concurrency", "taskConcurrency"],
  retries: ["retry", "maxRetries", "attempts"],
  retryDelay: ["delay"],
  deadline: ["sla", "slaMissCallback"],
  doc: ["docMd", "description"],
  description: ["docMd", "doc"],
};

const OF_ONE_KIND: [string[], string][] = [
  [["over", "label"], "To run a function for each item, declare it with map; for a group, with mapGroup."],
  [["pokeInterval", "softFail"], "It is an option of a sensor."],
  [["setups"], "It is an option of a teardown."],
  [["severity"], "It is an option of a check."],
  [["ignoreDownstreamTriggerRules"], "It is an option of a short-circuit."],
  [["triggerRule", "taskCatchup", "inputs", "outlets"], "Set it on each task that needs it."],
  [["owner"], "Use the DAG's tags to say who owns it."],
  [["email", "emailOnFailure", "emailOnRetry"], "For mail, give a callback option the email notifier."],
  [["mode"], "A sensor never holds a slot between pokes, so it needs none."],
];

const fold = (name: string): string => name.toLowerCase().replaceAll("_", "");

/** What to do about an option that is not among the `known`, with a space in front. */
export function wayOutOf(key: string, known: string[], spell: (name: string) => string): string {
  const isKey = (name: string): boolean => fold(name) === fold(key);
  const ours = known.find(isKey) ?? known.find((name) => OUR_NAMES[name]?.some(isKey));
  if (ours !== undefined) return ` Did you mean "${spell(ours)}"?`;
  const advice = OF_ONE_KIND.find(([names]) => names.some(isKey))?.[1];
  if (advice !== undefined) return ` ${advice}`;
  if (known.includes("defaultArgs") && Object.keys(DEFAULT_ARGS_SHAPE).some(isKey)) {
    return ` It is an option of a task: to set it for all of them, put it in ${spell("defaultArgs")}.`;
  }
  if (known.includes("retries") && Object.keys(DAG_SHAPE).some(isKey)) return " It is an option of the DAG itself.";
  return didYouMean(key, known.map(spell)) || ` The options are ${known.map(spell).join(", ")}.`;
}
