import { asset, dag } from "millrace";

const database = "../data/shop.db";
const orderTable = asset("shop.orders");

export const orders = dag("orders", {
  description: "Load a day's orders from the shop's API",
  schedule: "@daily",
  startDate: "2026-03-08",
  endDate: "2026-03-09",
  defaultArgs: { retries: 2, retryDelay: "10s", idempotent: true },
});

const fetched = orders.http("fetch", { connection: "shop_api" }, { url: "/orders", query: { day: "{{ ds }}" } });

const load = orders.group("load");
const replaced = load.sql("orders", { database, inputs: { orders: fetched }, outlets: [orderTable] }, "sql/orders.sql");
load.sql("customers", { database, after: replaced }, "sql/customers.sql");

// A green run that loaded nothing is flagged, and the callback hears of it.
orders.check(
  "volume",
  {
    after: load,
    inputs: { rows: replaced },
    severity: "warn",
    onWarningCallback: ({ ds, log }) => log.warn(`No orders were loaded for ${ds}`),
  },
  ({ inputs }) => {
    const loaded = Number(inputs.rows[0]?.loaded);
    return { orders: { ok: loaded > 0, value: loaded } };
  },
);

export const report = dag("report", { description: "Send the revenue when orders change", schedule: orderTable });

const revenue = report.sql("revenue", { database }, "SELECT coalesce(sum(cents), 0) AS cents FROM orders");

// A retry or a clear does not send it again, until `tasks clear --reset-once`.
report.task("send", { inputs: { revenue } }, (ctx) =>
  ctx.once("send", async () => {
    const { host, port } = await ctx.connection("shop_api");
    const response = await fetch(`http://${host}:${port}/reports`, {
      method: "POST",
      headers: { "idempotency-key": ctx.idempotencyKey },
      body: JSON.stringify(ctx.inputs.revenue[0]),
      signal: ctx.signal,
    });
    if (!response.ok) throw new Error(`The shop answered ${response.status}`);
    return response.json();
  }),
);
