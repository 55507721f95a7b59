import { describe, expect, test } from "vitest";
import { z } from "zod";
import { decodeValue, encodeValue } from "../../src/model/values.ts";
import { checkConf } from "../../src/runner/check-conf.ts";
import { dag, FailTask, RescheduleTask, SkipTask, taskKind } from "../../src/sdk/index.ts";
import { fileOf, hostWith, tryTask } from "../support/in-process.ts";

function run(method: string, options, body, host = hostWith()) {
  const made: any = dag("d");
  made[method]("t", options, body);
  return tryTask(made, "t", {}, host) as Promise<any>;
}
const throwing = (thrown) => () => {
  throw thrown;
};
const fatal = (text: string) => ({ kind: "failed", fatal: true, error: { message: expect.stringContaining(text) } });

describe("an output", () => {
  test("keeps its types", async () => {
    const value = { at: new Date(5), big: 2n ** 70n, map: new Map([[1, new Set(["a"])]]), bytes: Uint8Array.of(1) };
    expect(decodeValue((await run("task", {}, async () => value)).output)).toStrictEqual(value);
    expect(await run("task", {}, () => {})).toEqual({ kind: "success" });
  });

  test("that would not survive fails at once, with its path, and asks no policy", async () => {
    const retryPolicy = () => ({ action: "skip" });
    const outcome = await run("task", { retryPolicy }, () => ({ rows: [{ url: new URL("http://a") }] }));
    expect(outcome).toMatchObject(fatal("output.rows[0].url is"));
    expect(outcome.decision).toBeUndefined();
  });

  test("over the limit fails at once, with its size in bytes", async () => {
    const outcome = await run("task", {}, () => "é".repeat(10), hostWith({}, { maxOutputBytes: 20 }));
    expect(outcome).toMatchObject(fatal("22 bytes, over the limit of 20 (MILLRACE_MAX_OUTPUT_BYTES)"));
  });
});

describe("what is thrown", () => {
  test.each([
    [new SkipTask("no data"), { kind: "skipped", reason: "no data" }],
    [new RescheduleTask("90s", "busy"), { kind: "reschedule", delayMs: 90_000, reason: "busy" }],
    [new FailTask("no access"), fatal("no access")],
  ])("%s ends the try its own way, past the policy", async (thrown, expected) => {
    const outcome = await run("task", { retryPolicy: () => ({ action: "retry" }) }, throwing(thrown));
    expect(outcome).toMatchObject(expected);
    expect(outcome.decision).toBeUndefined();
  });

  test("is shown with its class, its causes and the user's line, and without our frames", async () => {
    class Refused extends Error {}
    const { error } = await run("task", {}, () => {
      throw new Refused("load failed", { cause: new Error("disk full") });
    });
    expect(error).toMatchObject({
      name: "Refused",
      message: "load failed: disk full",
      place: { file: "sdk/tries.test.ts" },
    });
    expect(error.stack).toContain("Caused by: Error: disk full");
    expect(error.stack).not.toContain("src/runner");
  });

  const loop = new Error("loop");
  loop.cause = loop;
  const hostile = Object.defineProperty(new Error(), "message", { get: throwing(new Error("getter")) });

  test.each([
    ["text", "text", "text"],
    ["undefined", undefined, "undefined"],
    ["an object", { status: 500 }, "{ status: 500 }"],
    ["its own cause", loop, "loop"],
    ["several", new AggregateError([new Error("a"), new Error("b")]), "a; b"],
    ["an error that cannot be read", hostile, "getter"],
  ])("may be %s", async (_, thrown, message) => {
    expect(await run("task", {}, throwing(thrown))).toMatchObject({ kind: "failed", error: { message } });
  });

  test("is cut to a size that can be stored", async () => {
    const { error } = await run("task", {}, throwing(new Error("x".repeat(1e6))));
    expect(error.message.length + error.stack.length).toBeLessThan(20_000);
  });
});

describe("a branch", () => {
  function choosing(choice) {
    const made = dag("d");
    const group = made.group("g");
    const after = group.branch("pick", () => choice);
    group.empty("left", { after });
    made.empty("outside", { after });
    const inner = group.group("right", { after });
    inner.empty("far", { after: [inner.empty("a"), inner.empty("b")] });
    return tryTask(made, "g.pick");
  }

  test.each([
    ["left", ["g.left"]],
    [
      ["g.left", "left", "outside"],
      ["g.left", "outside"],
    ],
    ["right", ["g.right.a", "g.right.b"]],
    [null, []],
  ])("that returns %j chooses %j", async (result, choice) => {
    expect(await choosing(result)).toMatchObject({ kind: "success", choice });
  });

  test.each([
    ["lfet", 'Did you mean "left"?'],
    ["right.far", "not one of its direct downstreams"],
    [undefined, "but this returned undefined"],
  ])("that returns %j fails", async (result, message) => expect(await choosing(result)).toMatchObject(fatal(message)));
});

test("a short-circuit takes only a boolean, so that a forgotten return skips nothing", async () => {
  expect(await run("shortCircuit", {}, async () => false)).toMatchObject({ kind: "success", choice: false });
  expect(await run("shortCircuit", {}, () => {})).toMatchObject(fatal("must return true or false"));
});

test("a softFail sensor that finds nothing waits, and one that throws has failed", async () => {
  expect(await run("sensor", { softFail: true }, () => null)).toEqual({ kind: "not_ready" });
  expect(await run("sensor", { softFail: true }, throwing(new Error("denied")))).toMatchObject({ kind: "failed" });
  expect(await run("sensor", {}, () => "key")).toEqual({ kind: "success", output: encodeValue("key") });
});

describe("a check", () => {
  const results = () => ({ fresh: true, rows: { ok: false, value: 0 } });
  const checks = [
    { name: "fresh", ok: true, value: null },
    { name: "rows", ok: false, value: 0 },
  ];

  test("that does not hold fails without a retry, and keeps its values", async () => {
    const host = hostWith();
    expect(await run("check", {}, results, host)).toMatchObject(fatal("1 of 2 checks failed: rows (0)"));
    expect(host.notes).toEqual({ checks });
  });

  test("of severity warn succeeds with a warning", async () => {
    const host = hostWith();
    expect(await run("check", { severity: "warn" }, results, host)).toMatchObject({ kind: "success" });
    expect(host.notes).toEqual({ checks, warning: "1 of 2 checks failed: rows (0)" });
  });

  test.each([true, {}, { rows: 5 }, { rows: Promise.resolve(false) }])("never passes on %j", async (result) => {
    expect(await run("check", { severity: "warn" }, () => result)).toMatchObject(fatal("must"));
  });
});

describe("a mapped instance's label", () => {
  function labelled(label) {
    const made = dag("d");
    made.mapGroup("g", { over: [{ name: "eu" }], label }, (group) => group.task("t", () => 1));
    const host = hostWith();
    return { host, outcome: tryTask(made, "g.t", { mapIndex: 0, item: encodeValue({ name: "eu" }) }, host) };
  }

  test("is made from its item", async () => {
    const { host, outcome } = labelled(({ item }) => item.name);
    await outcome;
    expect(host.notes).toEqual({ label: "eu" });
  });

  test("that throws does not stop the work", async () => {
    const { host, outcome } = labelled(throwing(new Error("no name")));
    expect(await outcome).toMatchObject({ kind: "success" });
    expect(host.log).toContain("no name");
  });
});

test("a custom kind gets its body, options and context, and can keep notes", async () => {
  const echo = taskKind<string, { suffix: string }>({
    name: "echo",
    run({ body, options, ctx, note }) {
      note({ rendered: { body } });
      return `${body}${options.suffix} ${ctx.ds}`;
    },
  });
  const [made, host] = [dag("d"), hostWith()];
  made.use(echo, "t", { suffix: "!" }, "hi");
  expect(await tryTask(made, "t", {}, host)).toEqual({ kind: "success", output: encodeValue("hi! 2026-03-09") });
  expect(host.notes).toEqual({ rendered: { body: "hi" } });
});

test("a task that this process does not define fails with the likely cause", async () => {
  expect(await tryTask(dag("d"), "gone")).toMatchObject({
    error: { message: expect.stringContaining("must not depend") },
  });
});

test.each([
  [{ limit: 5 }, null],
  [
    { limit: "5" },
    'The conf does not fit the params of DAG "d": limit: Invalid input: expected number, received string',
  ],
  [{ limt: 5 }, 'The conf does not fit the params of DAG "d": there is no param "limt". Did you mean "limit"?'],
  [{ caller: "ci" }, null],
])("the conf %j", async (conf, problem) => {
  const made = dag("d", { params: z.object({ limit: z.number().default(1) }) });
  expect(await checkConf(fileOf(made), "d", conf)).toBe(problem);
});
