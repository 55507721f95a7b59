import { simulateSeed } from "./simulation.ts";

const [first = 1, last, step = 1] = process.argv.slice(2).map(Number);

for (let seed = first; seed <= (last ?? first); seed += step) {
  await simulateSeed(seed, { trace: last === undefined ? console.log : undefined }).catch((error) => {
    console.error(last === undefined ? error : error.message);
    process.exitCode = 1;
  });
  if (seed % 10_000 === 0) console.log(`At seed ${seed}.`);
}
