import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { EXTERNAL } from "./bundle.mjs";

/** An imported timer stays the real one when a test fakes the timers later, as it does in an ES module. */
const realTimers = {
  name: "real-timers",
  renderChunk: (code) => code.replace(/^(let \S+ = )(require\("node:timers(\/promises)?"\));$/gm, "$1{ ...$2 };"),
};

/** The ES module by which an entry is imported or run. */
function moduleFor({ fileName, exports }, isLibrary) {
  const loaded = `createRequire(import.meta.url)("./${fileName}");`;
  const [head, body] = isLibrary ? ["", `export const { ${exports.join(", ")} } = `] : ["#!/usr/bin/env node\n", ""];
  return `${head}import { createRequire } from "node:module";\n\n${body}${loaded}\n`;
}

/**
 * Loading code is most of what a command or a new task process costs. So the chunks are CommonJS, which Node loads in
 * half the time, and Rolldown makes them, since it does not split off code that a lazy chunk's importer already has.
 */
export async function bundleDist({ libraries, programs }, dir) {
  const { output } = await build({
    cwd: join(import.meta.dirname, ".."),
    input: { ...libraries, ...programs },
    platform: "node",
    external: (id) => EXTERNAL.some((name) => id === name || id.startsWith(`${name}/`)),
    transform: { target: "node20.19" },
    plugins: [realTimers],
    checks: { ineffectiveDynamicImport: false },
    output: {
      dir,
      format: "cjs",
      strict: true,
      comments: { legal: true, annotation: false, jsdoc: false },
      entryFileNames: "[name].cjs",
      chunkFileNames: "[name]-[hash].cjs",
    },
  });
  for (const entry of output.filter(({ isEntry }) => isEntry)) {
    writeFileSync(join(dir, `${entry.name}.js`), moduleFor(entry, entry.name in libraries));
  }
}
