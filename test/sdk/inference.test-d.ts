import { expectTypeOf, test } from "vitest";
import { z } from "zod";
import {
  allOf,
  anyOf,
  asset,
  chain,
  chainRetryPolicy,
  cronTrigger,
  crossDownstream,
  type Dag,
  type DataInterval,
  dag,
  email,
  every,
  exceptionRetryPolicy,
  type JsonObject,
  listener,
  slack,
  type TaskContext,
  type TaskError,
  type TaskHandle,
  type TaskState,
  taskKind,
  webhook,
} from "../../src/sdk/index.ts";

interface Row {
  id: number;
  at: Date;
}
declare function fetchRows(): Promise<Row[]>;
class Forbidden extends Error {}

const orders = dag("orders", { params: z.object({ region: z.string().default("eu"), since: z.coerce.date() }) });
type Params = { region: string; since: Date };
const extract = orders.task("extract", () => fetchRows());
const listing = orders.task("listing", { retries: 1 }, async () => ({ files: ["a"], meta: { count: 1 } }));

test("params are the schema's output, or else JSON", () => {
  expectTypeOf(orders).toEqualTypeOf<Dag<Params>>();
  orders.group("g").task("t", ({ params }) => expectTypeOf(params).toEqualTypeOf<Params>());
  dag("plain").task("t", ({ params }) => expectTypeOf(params).toEqualTypeOf<JsonObject>());
});

test("an output reaches its inputs, awaited, whole or picked", () => {
  expectTypeOf(extract).toEqualTypeOf<TaskHandle<Row[]>>();
  orders.task("t", { inputs: { rows: extract, count: listing.pick("meta").pick("count") } }, ({ inputs }) => {
    expectTypeOf(inputs).toEqualTypeOf<{ rows: Row[]; count: number }>();
  });
  // @ts-expect-error no such field
  listing.pick("file");
  // @ts-expect-error `after` passes no data
  orders.task("t", { after: [extract] }, ({ inputs }) => inputs.rows);
});

test("an input may be missing under any rule but all_success", () => {
  const inputs = { rows: extract };
  orders.task("t", { inputs, triggerRule: "all_success" }, (ctx) =>
    expectTypeOf(ctx.inputs.rows).toEqualTypeOf<Row[]>(),
  );
  orders.task("t", { inputs, triggerRule: "none_failed" }, (ctx) => {
    expectTypeOf(ctx.inputs.rows).toEqualTypeOf<Row[] | undefined>();
  });
  orders.teardown("t", { inputs, setups: [orders.setup("s", () => 1)] }, (ctx) => {
    expectTypeOf(ctx.inputs.rows).toEqualTypeOf<Row[] | undefined>();
  });
});

test("task catch-up gives a window, and an array for each input", () => {
  orders.task("t", { inputs: { rows: extract }, taskCatchup: true }, ({ inputs, sinceLastSuccess }) => {
    expectTypeOf(inputs.rows).toEqualTypeOf<(Row[] | undefined)[]>();
    expectTypeOf(sinceLastSuccess).toEqualTypeOf<DataInterval>();
  });
  // @ts-expect-error only with taskCatchup
  orders.task("t", (ctx) => ctx.sinceLastSuccess);
});

test("a map has typed items, and downstream gets an array", () => {
  orders.map("t", { over: [1, 2] }, ({ item }) => expectTypeOf(item).toEqualTypeOf<number>());
  orders.map("t", { over: listing.pick("files") }, ({ item }) => expectTypeOf(item).toEqualTypeOf<string>());
  const each = orders.map("t", { over: extract, label: ({ item }) => item.at.toISOString() }, async ({ item }) => item);
  orders.map("t", { over: each }, ({ item }) => expectTypeOf(item).toEqualTypeOf<Row>());
  orders.map("t", { over: each, triggerRule: "all_done" }, ({ item }) => {
    expectTypeOf(item).toEqualTypeOf<Row | undefined>();
  });
  orders.task("t", { inputs: { all: each, ids: each.pick("id") } }, ({ inputs }) => {
    expectTypeOf(inputs).toEqualTypeOf<{ all: Row[]; ids: number[] }>();
  });
  orders.task("t", { inputs: { each }, triggerRule: "all_done" }, ({ inputs }) => {
    expectTypeOf(inputs.each).toEqualTypeOf<(Row | undefined)[]>();
  });
  // @ts-expect-error not an array
  orders.map("t", { over: listing }, () => 1);
  // @ts-expect-error only a map takes `over`
  orders.task("t", { over: [1] }, () => 1);
});

test("in a mapped group an input is the same item's, and outside it an array", () => {
  const last = orders.mapGroup("per_row", { over: extract }, (group) => {
    const first = group.task("first", ({ item }) => item.id);
    return group.group("inner").task("last", { inputs: { first, rows: extract } }, ({ inputs, item }) => {
      expectTypeOf(inputs).toEqualTypeOf<{ first: number; rows: Row[] }>();
      return item.at;
    });
  });
  orders.task("t", { inputs: { last } }, ({ inputs }) => expectTypeOf(inputs.last).toEqualTypeOf<Date[]>());
  const whole = orders.mapGroup("whole", { over: [1] }, (group) => void group.empty("e"));
  orders.empty("t", { after: whole });
});

test("each kind takes its own options and results", () => {
  const found = orders.sensor(
    "t",
    { pokeInterval: "1m", softFail: true },
    async () => Math.random() > 0.5 && { key: "k" },
  );
  expectTypeOf(found).toEqualTypeOf<TaskHandle<{ key: string }>>();
  const choose = orders.branch("t", { inputs: { rows: extract } }, ({ inputs }) =>
    inputs.rows[0] ? ["a", "b"] : null,
  );
  orders.empty("a", { after: choose });
  orders.shortCircuit("t", { ignoreDownstreamTriggerRules: false }, async () => true);
  orders.check("t", { severity: "warn" }, () => ({ some: true, rows: { ok: true, value: 3 } }));
  expectTypeOf(orders.triggerDag("t", { conf: ({ params }) => ({ region: params.region }) }, orders)).toEqualTypeOf<
    TaskHandle<{ runId: string }>
  >();
  orders.waitForTask("t", { executionDelta: "1h" }, extract);
  // @ts-expect-error a branch returns ids
  orders.branch("t", () => 1);
  // @ts-expect-error a short-circuit returns a boolean
  orders.shortCircuit("t", () => "yes");
  // @ts-expect-error a check returns named results
  orders.check("t", () => true);
  // @ts-expect-error only a sensor pokes
  orders.task("t", { pokeInterval: "1m" }, () => 1);
  // @ts-expect-error a teardown has its own rule
  orders.teardown("t", { triggerRule: "always" }, () => 1);
});

test("a custom kind keeps its body, options and result", () => {
  const dbt = taskKind<string, { target: string }, number>({ name: "dbt", run: ({ body }) => body.length });
  expectTypeOf(orders.use(dbt, "t", { target: "prod", retries: 1 }, "orders")).toEqualTypeOf<TaskHandle<number>>();
  expectTypeOf(orders.use(dbt, "t", { target: "prod", over: [1] }, "orders")).toEqualTypeOf<TaskHandle<number, true>>();
  // @ts-expect-error its target is required
  orders.use(dbt, "t", "orders");
  // @ts-expect-error its body is text
  orders.use(dbt, "t", { target: "prod" }, 1);
});

test("wrong options do not compile", () => {
  // @ts-expect-error misspelt
  orders.task("t", { retrys: 1 }, () => 1);
  // @ts-expect-error misspelt
  orders.task("t", { triggerRule: "all_don" }, () => 1);
  // @ts-expect-error a handle, not an id
  orders.task("t", { after: ["extract"] }, () => 1);
  // @ts-expect-error it would change the type of every task's inputs
  dag("d", { defaultArgs: { triggerRule: "all_done" } });
  // @ts-expect-error misspelt
  listener({ onDagRunFail: () => {} });
  // @ts-expect-error one or the other
  webhook({ url: "https://example.com", connection: "c" });
});

test("the context, edges, schedules, policies and callbacks", () => {
  orders.task("t", async (ctx) => {
    expectTypeOf(await ctx.once("k", fetchRows)).toEqualTypeOf<Row[]>();
    expectTypeOf(await ctx.variable("k")).toEqualTypeOf<string>();
    expectTypeOf(await ctx.variable("k", { default: null })).toEqualTypeOf<string | null>();
    expectTypeOf(ctx.upstream.extract).toEqualTypeOf<TaskState | undefined>();
    expectTypeOf(ctx).toExtend<TaskContext>();
  });
  chain(extract, [listing, orders.group("g")], orders.empty("end"));
  crossDownstream([extract], [listing]);
  for (const schedule of [every("90m"), cronTrigger("0 9 * * 1"), [asset("a")], anyOf(asset("a"), allOf(asset("b")))]) {
    dag("d", { schedule, deadline: { after: "1h", callback: email({ to: "a@example.com" }) } });
  }
  const retryPolicy = chainRetryPolicy([
    exceptionRetryPolicy([{ exception: [Forbidden, "EPERM", (error) => error.status === 403], action: "fail" }]),
    (error, ctx) => ({ action: ctx.tryNumber > 2 ? "fail" : "retry", reason: error.message }),
  ]);
  const onFailureCallback = slack({ connection: "c", text: ({ ds }) => ds });
  orders.task("t", { retryPolicy, onFailureCallback }, () => 1);
  dag("d", { onFailureCallback: [({ error }) => expectTypeOf(error).toEqualTypeOf<TaskError | null>()] });
});
