import { expect, test } from "vitest";
import { dagFile, openDagFolder } from "../support/dag-folder.ts";

const PACKAGES = {
  "../node_modules/esm-only/package.json": '{ "type": "module", "exports": { "import": "./i.js" } }',
  "../node_modules/esm-only/i.js":
    "export let count = 0; export const bump = () => { count++; }; export default await 'esm';",
  "../node_modules/common/package.json": "{}",
  "../node_modules/common/index.js": "exports.kind = 'cjs'; exports.stage = process.env.BUNDLE_STAGE;",
};

test.each(['{ "type": "module" }', '{ "type": "commonjs" }', "{}"])(
  "both module systems work in a project with %s, where neither millrace nor zod is installed",
  async (manifest) => {
    const folder = await openDagFolder({
      ...PACKAGES,
      "../package.json": manifest,
      "esm.ts": dagFile(
        "esm",
        '(bump(), [esm, count, kind, old.n, z.number().parse(5), (await import("common")).kind])',
        'import esm, { bump, count } from "esm-only"; import { kind } from "common"; import old from "./_old.cjs"; import { z } from "zod";',
      ),
      "_old.cjs": 'module.exports = { n: require("node:path").sep.length };',
      "plain.js": dagFile("plain"),
      ...(manifest.includes("module") || {
        "cjs.js":
          'const { dag } = require("millrace"); const d = dag("cjs"); d.task("t", () => require("common").kind); module.exports = { d };',
      }),
    });
    await folder.sync();
    expect(await folder.problems()).toEqual([]);
    expect([await folder.run("esm"), await folder.run("plain")]).toEqual([["esm", 1, "cjs", 1, 5, "cjs"], 1]);
    if (!manifest.includes("module")) expect(await folder.run("cjs")).toBe("cjs");
  },
);

test("bundled code behaves as it would unbundled", async () => {
  const text = '\nimport x from "y";\nexport { a };\n//# not a map';
  const folder = await openDagFolder({
    ...PACKAGES,
    "../node_modules/millrace/index.js": 'throw new Error("another version");',
    "../package.json": '{ "sideEffects": false, "imports": { "#n": "./lib/n.js" } }',
    "../tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./lib/*"] } } } // with a comment',
    "../lib/n.js": "export const n = 7;",
    "../lib/one.ts": "export class Late extends Error {} export const here = import.meta.dirname;",
    "_two.ts": "export class Late extends Error {}",
    "_env.ts": 'process.env.BUNDLE_STAGE = "set first";',
    "_data.json": '\uFEFF{ "rows": 3 }',
    "_q.sql": "select 1\r\n",
    "my dags/é.ts": `\uFEFF#!/usr/bin/env node\r\n${dagFile(
      "d",
      `[One.name, Two.name, here, import.meta.url, n, stage, data.rows, q, \`${text}\`]`,
      `import { Late as One, here } from "@/one"; import { Late as Two } from "../_two.js"; import { n } from "#n"; import "../_env.ts";
       import { stage } from "common"; import data from "../_data.json" with { type: "json" }; import q from "../_q.sql";`,
    )}`,
  });
  await folder.sync();
  expect(await folder.problems()).toEqual([]);
  folder.remove("../lib");
  folder.remove("my dags");
  expect(await folder.run("d")).toEqual([
    "Late",
    "Late",
    folder.path("../lib"),
    expect.stringMatching(/dags\/my%20dags\/%C3%A9\.ts$/),
    7,
    "set first",
    3,
    "select 1\n",
    text,
  ]);
});

test("a stack points at the source, also past a package's live names", async () => {
  const folder = await openDagFolder({
    ...PACKAGES,
    "a b.ts": dagFile("d", "fail(count)", 'import { count } from "esm-only"; import { fail } from "./_lib/fail.ts";'),
    "_lib/fail.ts": 'type N = number;\n\nexport function fail(n: N) {\n  throw new Error("no " + n);\n}',
  });
  await folder.sync();
  const { error } = await folder.run("d");
  expect(error.place).toEqual({ file: "_lib/fail.ts", line: 4, column: 9 });
  expect(error.stack).toContain(`${folder.path("a b.ts")}:3:`);
  expect((await folder.version("d")).spec.tasks[0]?.place).toMatchObject({ file: "a b.ts", line: 3 });
});

test("a broken tsconfig.json fails only the files below it, until it is mended", async () => {
  const folder = await openDagFolder({
    "a.ts": dagFile("a"),
    "team/b.ts": dagFile("b"),
    "team/tsconfig.json": "{ oops",
  });
  await folder.sync();
  expect([await folder.dagIds(), await folder.problems()]).toEqual([
    ["a"],
    [expect.stringMatching(/^team\/tsconfig\.json:1:3 /)],
  ]);
  expect(await folder.sync({ "team/tsconfig.json": "{}" })).toEqual(["team/b.ts"]);
});
