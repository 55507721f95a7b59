import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { chainRetryPolicy, dag, exceptionRetryPolicy } from "../../src/sdk/index.ts";
import { hostWith, tryTask } from "../support/in-process.ts";

class ApiError extends Error {
  status = 403;
}
class Forbidden extends ApiError {}

async function decision(retryPolicy, thrown, host = hostWith()) {
  const made = dag("d", { defaultArgs: { retryPolicy } });
  made.task("t", async () => Promise.reject(await thrown));
  const outcome: any = await tryTask(made, "t", { tryNumber: 2 }, host);
  expect(outcome.kind).toBe("failed");
  return outcome.decision;
}
const skipOn = (exception) => exceptionRetryPolicy([{ exception, action: "skip" }]);

test.each([
  ["a parent class", ApiError, new Forbidden(), true],
  ["a child class", Forbidden, new ApiError(), false],
  ["a parent's name", "ApiError", new Forbidden(), true],
  ["a name", "TimeoutError", new DOMException("late", "TimeoutError"), true],
  ["a code", "ENOENT", Object.assign(new Error(), { code: "ENOENT" }), true],
  ["a numeric code", "14", { code: 14 }, true],
  ["words of the message", "disk", new Error("disk"), false],
  ["a predicate", (error) => error.status === 403, new Forbidden(), true],
  ["a list", [RangeError, "Forbidden"], new Forbidden(), true],
  ["Error, for thrown text", Error, "text", true],
  ["a cause's cause", Forbidden, new Error("a", { cause: new Error("b", { cause: new Forbidden() }) }), true],
])("a rule for %s", async (_, exception, thrown, matches) => {
  expect(await decision(skipOn(exception), thrown)).toEqual(matches ? { action: "skip" } : undefined);
});

test("the first rule wins, and any rule for the error itself beats one for its cause", async () => {
  const policy = exceptionRetryPolicy([
    { exception: RangeError, action: "skip" },
    { exception: ApiError, action: "reschedule", retryDelay: "10m", rescheduleTimeout: "1h", reason: "busy" },
    { exception: Forbidden, action: "fail" },
  ]);
  expect(await decision(policy, new Forbidden("a", { cause: new RangeError() }))).toEqual({
    action: "reschedule",
    retryDelayMs: 600_000,
    rescheduleTimeoutMs: 3_600_000,
    reason: "busy",
  });
});

test("the code that fetch hides in a cause is found", async () => {
  const server = createServer((socket) => socket.once("data", () => socket.resetAndDestroy()));
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const thrown = fetch(`http://127.0.0.1:${(server.address() as any).port}`).catch((error) => error);
  expect(await decision(skipOn("ECONNRESET"), thrown)).toEqual({ action: "skip" });
});

test("in a chain, the first decision other than default wins", async () => {
  const policy = chainRetryPolicy([
    () => undefined,
    exceptionRetryPolicy([{ exception: Error, action: "default" }]),
    async (error, ctx) => ({ action: "retry", retryDelay: ctx.tryNumber, reason: error.message }),
    skipOn(Error),
  ]);
  expect(await decision(policy, new Error("busy"))).toEqual({ action: "retry", retryDelayMs: 2000, reason: "busy" });
});

test.each([
  ["Cannot read properties", (error) => error.response.status],
  ["not { action }", () => "skip"],
  ["is not a duration", () => ({ action: "retry", retryDelay: "soon" })],
  ["returned a promise", skipOn(async () => false)],
])("a faulty policy is logged and counts as default: %s", async (logged, policy) => {
  const host = hostWith();
  expect(await decision(policy, new Error(), host)).toBeUndefined();
  expect(host.log).toContain(logged);
});
