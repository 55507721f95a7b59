// DBOS's side of the benchmark: a run is a workflow, and a task is one of its durable steps.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const [folder, systemDatabaseUrl] = process.argv.slice(2);
const { DBOS } = createRequire(`${folder}/`)("@dbos-inc/dbos-sdk");

const several = (count, start) => Promise.all(Array.from({ length: count }, start));
const run = DBOS.registerWorkflow(
  async (layers) => {
    for (const width of layers) await several(width, () => DBOS.runStep(async () => 1, { name: "task" }));
  },
  { name: "run" },
);

DBOS.setConfig({
  name: "bench",
  systemDatabaseUrl,
  systemDatabasePoolSize: 32,
  runAdminServer: false,
  enableOTLP: false,
  logLevel: "error",
});
await DBOS.launch();

console.log("@0");
for await (const line of createInterface(process.stdin)) {
  const { layers, runs } = JSON.parse(line);
  const start = performance.now();
  await several(runs, () => run(layers));
  console.log(`@${performance.now() - start}`);
}
