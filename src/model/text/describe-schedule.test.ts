import { expect, test } from "vitest";
import type { ScheduleSpec } from "../spec.ts";
import { describeSchedule } from "./describe-schedule.ts";

test.each<[string, ScheduleSpec]>([
  ["manual", { kind: "manual" }],
  ["@once", { kind: "once" }],
  ["@daily", { kind: "cron", expression: "@daily" }],
  ["cronTrigger(0 9 * * 1)", { kind: "cron_trigger", expression: "0 9 * * 1" }],
  ["every 1h30m", { kind: "every", everyMs: 5_400_000 }],
  [
    "allOf(a, anyOf(b, c))",
    { kind: "assets", condition: { allOf: [{ asset: "a" }, { anyOf: [{ asset: "b" }, { asset: "c" }] }] } },
  ],
])("%s", (text, schedule) => {
  expect(describeSchedule(schedule)).toBe(text);
});
