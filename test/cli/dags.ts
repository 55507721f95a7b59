/** DAG files for the CLI's tests. Tasks append their names to `ran.txt`, and a gate waits for a file to appear. */
export const PRELUDE = `import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { asset, dag } from "millrace";
const ran = (what) => appendFileSync("ran.txt", what + "\\n");
async function gate(name, { signal }) {
  writeFileSync(name + ".pid", String(process.pid));
  while (!existsSync(name + ".open")) await sleep(10, undefined, { signal });
}
`;

/** first → slow → last, where `slow` waits for `gate.open`. */
export const GATED = `${PRELUDE}
export const gated = dag("gated");
const first = gated.task("first", () => ran("first"));
const slow = gated.task("slow", { after: [first] }, async (ctx) => {
  ran("slow");
  console.log("before the gate");
  await gate("gate", ctx);
  console.log("after the gate");
});
gated.task("last", { after: [slow] }, () => ran("last"));
`;

/** extract → load → report, daily. `load` fails while `broken` exists. */
export const ordersDag = (options = "", loadOptions = ""): string => `${PRELUDE}
export const orders = dag("orders", { schedule: "@daily", startDate: "2020-03-01", endDate: "2020-03-05", ${options} });
const extract = orders.task("extract", ({ ds }) => { ran("extract " + ds); return { ds, at: new Date(0), ids: new Set([1n]) }; });
const load = orders.task("load", { inputs: { extract }, ${loadOptions} }, ({ ds, tryNumber }) => {
  ran("load " + ds);
  console.log("loading, try " + tryNumber);
  if (existsSync("broken")) throw new TypeError("the warehouse is down");
});
orders.task("report", { after: [load] }, ({ ds }) => ran("report " + ds));
`;
