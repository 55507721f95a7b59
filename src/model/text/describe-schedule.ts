import type { AssetCondition, ScheduleSpec } from "../spec.ts";
import { formatDuration } from "../time/duration.ts";

function describeCondition(condition: AssetCondition): string {
  if ("asset" in condition) return condition.asset;
  const [name, parts] = "allOf" in condition ? ["allOf", condition.allOf] : ["anyOf", condition.anyOf];
  return `${name}(${parts.map(describeCondition).join(", ")})`;
}

/** Short text for lists: `@daily`, `every 1h30m`, `allOf(a, b)`, `manual`. */
export function describeSchedule(schedule: ScheduleSpec): string {
  switch (schedule.kind) {
    case "manual":
      return "manual";
    case "once":
      return "@once";
    case "cron":
      return schedule.expression;
    case "cron_trigger":
      return `cronTrigger(${schedule.expression})`;
    case "every":
      return `every ${formatDuration(schedule.everyMs)}`;
    case "assets":
      return describeCondition(schedule.condition);
  }
}
