import { spawn } from "node:child_process";
import { once } from "node:events";
import { elapsedMs, medianOf, peakRssMb } from "../measure.ts";
import { dagFile, withProject } from "../project.ts";
import type { Suite } from "../suite.ts";
import { fan, figuresOf, layeredDag, millrace } from "../workloads.ts";

const ITEMS = 100_000;
const SCRIPTS = 200;

const map = dagFile(
  "map",
  `const list = d.task("list", () => Array.from({ length: ${ITEMS} }, (_, nth) => nth));
   const each = d.map("each", { over: list }, ({ item }) => item);
   d.task("count", { inputs: { each } }, ({ inputs }) => inputs.each.length);`,
);
const shell = dagFile(
  "shell",
  `let after = []; for (let nth = 0; nth < ${SCRIPTS}; nth++) after = [d.shell("s" + nth, { after }, ":")];`,
);
const files = { ...map, ...shell, ...layeredDag(fan()), ...layeredDag({ name: "runs", layers: [1, 4, 4, 1] }) };

async function spawnScripts(): Promise<void> {
  for (let nth = 0; nth < SCRIPTS; nth++) await once(spawn("bash", ["-c", ":"]), "close");
}

export const suite: Suite = async function* () {
  // First, while this process is small: a larger one takes longer to fork.
  const bare = (await medianOf(5, () => elapsedMs(spawnScripts))) / SCRIPTS;
  yield* await withProject(files, async (project) => {
    const script = (await medianOf(5, () => project.runMs("shell"))) / SCRIPTS;
    const beside = { name: "`fan`", value: (await figuresOf(millrace(project), [fan()])).get("fan") as number };
    const rate = (1000 * ITEMS) / (await project.runMs("map"));
    return [
      { measure: "A map over 100,000 items", value: rate, unit: "tasks/s", beside, goal: 0.8 },
      { measure: "The scheduler's peak memory for it", value: peakRssMb(process.pid), unit: "MB", goal: 300 },
      {
        measure: "A no-op `shell` task",
        value: script,
        unit: "ms",
        beside: { name: "bare spawn", value: bare },
        goal: 0.5,
      },
    ] as const;
  });
};
