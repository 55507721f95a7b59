import { join } from "node:path";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };

/** The other libraries are bundled in: loading them file by file is most of a command's time. */
export const EXTERNAL = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).filter(
  (name) => name !== "zod",
);

/** For the project's own tools. Into one flat folder, so that any chunk finds an entry beside itself. */
export function bundleForNode(entryPoints, outdir, unbundled = []) {
  return build({
    absWorkingDir: join(import.meta.dirname, ".."),
    entryPoints,
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    external: [...EXTERNAL, ...unbundled],
    banner: {
      js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
    },
    logLevel: "warning",
  });
}
