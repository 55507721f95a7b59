import { fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import type { Suite } from "./suite.ts";
import { type Row, table } from "./table.ts";

type Suites = Record<string, () => Promise<{ suite: Suite }>>;

const USUAL: Suites = {
  core: () => import("./suites/core.ts"),
  footprint: () => import("./suites/footprint.ts"),
  scheduler: () => import("./suites/scheduler.ts"),
  mapping: () => import("./suites/mapping.ts"),
  shapes: () => import("./suites/shapes.ts"),
  cluster: () => import("./suites/cluster.ts"),
  web: () => import("./suites/web.ts"),
  testing: () => import("./suites/testing.ts"),
};
/** Minutes each, so they run only by name. */
const LONG: Suites = {
  soak: () => import("./suites/soak.ts"),
  files: () => import("./suites/files.ts"),
  history: () => import("./suites/history.ts"),
};
const SUITES = { ...USUAL, ...LONG };
const PEERS = ["airflow", "dbos"];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { with: { type: "string", default: "" }, child: { type: "boolean" } },
});
const peers = new Set(values.with.split(",").filter(Boolean));
const names = positionals.length > 0 ? positionals : Object.keys(USUAL);

if (names.some((name) => !(name in SUITES)) || [...peers].some((peer) => !PEERS.includes(peer))) {
  console.error(`Usage: npm run bench -- [${Object.keys(SUITES).join(" ")}] [--with ${PEERS.join(",")}]`);
  process.exitCode = 2;
} else if (values.child) {
  const { suite } = await (SUITES[names[0] as string] as Suites[string])();
  for await (const row of suite(peers)) process.send ? process.send(row) : console.log(row);
} else {
  const rows: Row[] = [];
  // Each suite has a process of its own, so that none runs on code that another has warmed, or in its garbage.
  for (const name of names) {
    console.error(`Timing ${name}...`);
    const child = fork(import.meta.filename, [name, "--child", `--with=${values.with}`]);
    child.on("message", (row) => rows.push(row as Row));
    const [code] = await once(child, "close");
    if (code !== 0) process.exitCode = 1;
  }
  console.log(
    `${table(rows)}\n\nNode ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0]?.model}.`,
  );
}
