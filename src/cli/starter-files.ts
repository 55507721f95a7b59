import manifest from "../../package.json" with { type: "json" };

/** A later one may need a newer Node than Millrace does. */
export const TEST_RUNNER_MAJOR = /\d+/.exec(manifest.devDependencies.vitest)?.[0];

export const STARTER_DAG = `import { dag } from "millrace";

export const hello = dag("hello", {
  schedule: "@daily",
  defaultArgs: { retries: 2, retryDelay: "5s", idempotent: true },
});

// What a task returns is its output.
const extract = hello.task("extract", ({ ds }) => [
  { day: ds, amount: 40 },
  { day: ds, amount: 2 },
]);

// \`inputs\` orders the tasks and carries the type: \`inputs.orders\` is what \`extract\` returns.
const total = hello.task("total", { inputs: { orders: extract } }, ({ inputs }) =>
  inputs.orders.reduce((sum, order) => sum + order.amount, 0),
);

hello.task("report", { inputs: { total } }, ({ inputs, ds }) => {
  console.log(\`The total for \${ds} is \${inputs.total}.\`);
});
`;

/** `dagFile` is the path that imports the DAG. */
export const starterTest = (dagFile: string): string => `import { simulate } from "millrace/testing";
import { expect, test } from "vitest";
import { hello } from "${dagFile}";

test("runs every task", async () => {
  const run = await simulate(hello, { date: "2026-03-09" });
  expect(run.tasks.report).toMatchObject({ state: "success" });
});

test("tries a failed extract again", async () => {
  // Time is virtual here, so the retry's delay costs nothing.
  const run = await simulate(hello, { date: "2026-03-09", tries: { extract: ["fail", "success"] }, bodies: false });
  expect(run.tasks.extract).toMatchObject({ state: "success", tryNumber: 2 });
});
`;

/** `millrace` is where npm is to get it from. */
export function starterManifest(folderName: string, millrace: string): string {
  const name =
    folderName
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .replace(/^-|-$/g, "") || "pipelines";
  const fields = {
    name,
    private: true,
    type: "module",
    scripts: { start: "millrace start", test: "vitest run" },
    dependencies: { millrace },
    devDependencies: { vitest: manifest.devDependencies.vitest },
    allowScripts: manifest.allowScripts,
  };
  return `${JSON.stringify(fields, null, 2)}\n`;
}
