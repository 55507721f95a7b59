// BullMQ's side of the benchmark. Its flows are trees, which cannot fan out: so a run's first job is added by itself,
// and the rest follow as a flow when it completes. Between two wide layers, each job waits for only one.
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { type FlowJob, FlowProducer, Queue, Worker } from "bullmq";
import type { Workload } from "../workloads.ts";

const [port, isolation] = process.argv.slice(2);
const connection = { host: "127.0.0.1", port: Number(port) };
const queueName = "bench";
const processorFile = resolve("processor.cjs");
writeFileSync(processorFile, "module.exports = async () => 1;");

const queue = new Queue(queueName, { connection });
const flows = new FlowProducer({ connection });
const worker = new Worker(queueName, isolation === "sandbox" ? processorFile : async () => 1, {
  connection,
  concurrency: 32,
});
await Promise.all([queue, flows, worker].map((part) => part.waitUntilReady()));

/** The last of `layers`, with all that it waits for. */
function flowOf(layers: number[]): FlowJob {
  let below: FlowJob[] = [];
  for (const width of layers) {
    const lanes = below;
    below = Array.from({ length: width }, (_, nth) => ({
      name: "job",
      queueName,
      children: width === 1 ? lanes : lanes.slice(nth, nth + 1),
    }));
  }
  return below[0] as FlowJob;
}

function execute({ layers, runs }: Workload): Promise<void> {
  let left = runs * layers.reduce((sum, width) => sum + width, 0);
  return new Promise((done, fail) => {
    worker.removeAllListeners("completed").on("completed", ({ name }) => {
      if (name === "opener") flows.add(flowOf(layers.slice(1))).catch(fail);
      if (--left === 0) done();
    });
    const openers = Array.from({ length: runs }, () => ({ name: "opener", data: {} }));
    (layers.every((width) => width === 1) ? flows.add(flowOf(layers)) : queue.addBulk(openers)).catch(fail);
  });
}

console.log("@0");
for await (const line of createInterface(process.stdin)) {
  const start = performance.now();
  await execute(JSON.parse(line));
  console.log(`@${performance.now() - start}`);
}
