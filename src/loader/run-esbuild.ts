import { join } from "node:path";
import type { BuildFailure, BuildResult, Loader, Message, Plugin } from "esbuild";
import { BUNDLE_HOST } from "../model/bundle-code.ts";
import { diskText, pathIn } from "../sdk/disk-text.ts";
import { withEsbuild } from "./esbuild-service.ts";

const META = "__importMeta";
const NEEDS_META = /import\s*\.\s*meta|__dirname|__filename/;
const TEXT_LOADERS: Record<string, Loader> = { ".sql": "text", ".txt": "text", ".md": "text", ".sh": "text" };

export type Built = BuildResult<{ write: false; metafile: true }>;

const isCode = (file: string): boolean => /\.[cm]?[jt]sx?$/.test(file);

/** Goes before a file's first line, so that it has an `import.meta` of its own and no line moves. */
export function metaPrefix(file: string, text: string): string {
  const needed = isCode(file) && NEEDS_META.test(text);
  return needed ? `var ${META} = ${BUNDLE_HOST}.meta(${JSON.stringify(file)});` : "";
}

/** Reads each file once, so that what is bundled is exactly what `texts` holds. */
function sourcePlugin(root: string, texts: Map<string, string>, blanked: ReadonlySet<string>): Plugin {
  return {
    name: "sources",
    setup(build) {
      build.onLoad({ filter: /./, namespace: "file" }, ({ path }) => {
        const file = pathIn(root, path);
        // As CommonJS, a file can be asked for any name.
        if (blanked.has(file)) return { contents: "module.exports = {};", loader: "js" };
        const text = texts.get(file) ?? diskText(root, file);
        if (text === null) return undefined;
        texts.set(file, text);
        return {
          contents: metaPrefix(file, text) + (isCode(file) ? text.replace(/^#!/, "//") : text),
          loader: "default",
        };
      });
    },
  };
}

/** Bundles each of `files` by itself, into `<its index>.js`, or gives the errors. `blanked` files count as empty. */
export async function runEsbuild(
  root: string,
  files: string[],
  texts: Map<string, string>,
  blanked: ReadonlySet<string>,
): Promise<Built | Message[]> {
  try {
    return await withEsbuild(({ build }) =>
      build({
        absWorkingDir: root,
        entryPoints: files.map((file, index) => ({ in: join(root, file), out: String(index) })),
        outdir: root,
        write: false,
        allowOverwrite: true,
        metafile: true,
        bundle: true,
        packages: "external",
        format: "esm",
        platform: "node",
        target: "node20.19",
        supported: { "template-literal": false },
        keepNames: true,
        // `sideEffects: false` in the project's package.json must not drop an import that adds tasks.
        ignoreAnnotations: true,
        legalComments: "none",
        sourcemap: "external",
        sourcesContent: false,
        loader: TEXT_LOADERS,
        define: { "import.meta": META, __dirname: `${META}.dirname`, __filename: `${META}.filename` },
        logLevel: "silent",
        logLimit: 0,
        plugins: [sourcePlugin(root, texts, blanked)],
      }),
    );
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    if (errors === undefined) throw error;
    return errors;
  }
}
