import { expect, test } from "vitest";
import { checkJournal } from "./checks.ts";

const of = (taskId: string, tryNumber: number) => ({ runId: "r", taskId, mapIndex: -1, tryNumber });
const start = (taskId: string, tryNumber: number, ...saw: object[]) => ({
  event: "start",
  ...of(taskId, tryNumber),
  saw,
});
const end = (taskId: string, tryNumber: number) => ({ event: "end", ...of(taskId, tryNumber) });

test.each([
  ["came twice", [start("a", 1), start("a", 1)]],
  ["at once", [start("a", 1), start("a", 2), end("a", 1)]],
  ["ran again", [start("a", 1), end("a", 1), start("b", 1, of("a", 1)), start("a", 2)]],
  ["not the last", [start("a", 1), end("a", 1), start("a", 2), end("a", 2), start("b", 1, of("a", 1))]],
  ["outlived", [{ event: "outlived", ...of("a", 2) }]],
])("a bad journal is noticed: %s", (complaint, journal) => {
  expect(() => checkJournal(journal)).toThrow(complaint);
});
