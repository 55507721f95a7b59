// npm run simulate -- [--seeds 100000] [--from 1] [--jobs N], or --seed N to replay one and print all that happens.
import { fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { bundleForNode } from "./bundle.mjs";

const text = { type: "string" };
const { values } = parseArgs({ options: { seeds: text, from: text, jobs: text, seed: text } });
const { seeds = 100_000, from = 1, jobs = availableParallelism(), seed } = values;

const outdir = join(import.meta.dirname, "../bench/.cache/simulation");
await bundleForNode({ main: "test/simulation/main.ts" }, outdir);

const lanes = Array.from({ length: Number(jobs) }, (_, job) => [
  Number(from) + job,
  Number(from) + Number(seeds) - 1,
  jobs,
]);
const exits = await Promise.all(
  (seed ? [[seed]] : lanes).map((args) => once(fork(join(outdir, "main.js"), args), "exit")),
);
if (exits.some(([code]) => code !== 0)) process.exitCode = 1;
else console.log(seed ? `Seed ${seed} passed.` : `${seeds} seeds passed.`);
