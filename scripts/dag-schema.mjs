// Makes the JSON Schema of YAML DAGs from the SDK's schemas, with the SDK's doc comments as its descriptions.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

function docsIn(root, file) {
  const comments = readFileSync(join(root, file), "utf8").matchAll(/\/\*\* (.+) \*\/\n +(\w+)\??:/g);
  // The first of two options with one name is the general one.
  return Object.fromEntries([...comments].reverse().map(([, sentence, name]) => [name, sentence]));
}

export async function writeDagSchema(root, target) {
  const outfile = join(root, `dist/dag-schema-${process.pid}.mjs`);
  const entryPoints = [join(root, "src/sdk/yaml/json-schema.ts")];
  await build({ entryPoints, outfile, bundle: true, format: "esm", platform: "node", packages: "external" });
  try {
    const { dagJsonSchema } = await import(pathToFileURL(outfile));
    const docs = { dag: docsIn(root, "src/sdk/dag-options.ts"), task: docsIn(root, "src/sdk/task-options.ts") };
    writeFileSync(target, `${JSON.stringify(dagJsonSchema(docs))}\n`);
  } finally {
    rmSync(outfile);
  }
}
