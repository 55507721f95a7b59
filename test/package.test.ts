import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { checkPackage, createPackageFromTarballData } from "@arethetypeswrong/core";
import { publint } from "publint";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { Project, ROOT } from "./support/project.ts";

const project = new Project({ "package.json": "{}" });
const installed = project.path("node_modules/millrace");
let tarball: Uint8Array<ArrayBuffer>;

const node = (...args: string[]) =>
  spawnSync(process.execPath, args, { cwd: project.dir, env: project.env, encoding: "utf8" });
const millrace = (line: string) => node(join(installed, manifest.bin.millrace), ...line.split(" "));
const link = (name: string) => symlinkSync(join(ROOT, "node_modules", name), project.path(`node_modules/${name}`));

// The tarball, unpacked beside its declared dependencies alone. scripts/install-matrix.mjs does real installs.
beforeAll(() => {
  // Packing a copy keeps `prepare` from rebuilding dist/ under the other tests.
  for (const name of ["package.json", ...manifest.files]) {
    cpSync(join(ROOT, name), project.path(`copy/${name}`), { recursive: true });
  }
  execFileSync("npm", ["pack", "--silent", "./copy"], { cwd: project.dir });
  const file = project.path(`millrace-${manifest.version}.tgz`);
  tarball = new Uint8Array(readFileSync(file));
  rmSync(project.path("node_modules"));
  mkdirSync(installed, { recursive: true });
  execFileSync("tar", ["-xzf", file, "--strip-components=1", "-C", installed]);
  Object.keys(manifest.dependencies).forEach(link);
});
afterAll(() => project.remove());

test("publint finds nothing", async () => {
  expect((await publint({ pack: { tarball: tarball.buffer }, level: "warning" })).messages).toEqual([]);
});

test("the types resolve for Node and for bundlers", async () => {
  const { problems } = (await checkPackage(createPackageFromTarballData(tarball))) as any;
  // Every supported Node reads `exports` and can require() a module, which the next test does.
  const isForOldNode = ({ kind, resolutionKind }) => resolutionKind === "node10" || kind === "CJSResolvesToESM";
  expect(problems.filter((problem) => !isForOldNode(problem))).toEqual([]);
});

test("it works with its declared dependencies alone", () => {
  for (const line of ["init", "check --strict", "run hello --date 2026-03-09", "start --until-idle"]) {
    const { status, stderr } = millrace(line);
    expect(status, stderr).toBe(0);
  }
  const kinds = 'console.log(typeof require("millrace").dag, typeof require("millrace/testing").simulate)';
  expect(node("-e", kinds).stdout).toBe("function function\n");
});

test("its types need no package that it does not bring", () => {
  project.write("typed.mts", 'export * from "millrace"; export * as testing from "millrace/testing";');
  const types = ["--typeRoots", join(ROOT, "node_modules/@types"), "--types", "node"];
  const options = ["--noEmit", "--strict", "--module", "nodenext", ...types];
  expect(node(join(ROOT, "node_modules/.bin/tsc"), ...options, "typed.mts")).toMatchObject({ status: 0, stdout: "" });
});

test.each([
  ["was never built", null],
  ["does not load", "not a library"],
])("an SQLite addon that %s gets the command that builds it", (_, addon) => {
  const folder = project.path("node_modules/millrace/node_modules/better-sqlite3");
  const filter = (path: string) => !["build", "deps"].includes(basename(path));
  cpSync(join(ROOT, "node_modules/better-sqlite3/"), folder, { recursive: true, filter });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  if (addon) project.write("node_modules/millrace/node_modules/better-sqlite3/build/better_sqlite3.node", addon);
  project.write("dags/.keep");
  const { status, stderr } = millrace("dags list");
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(`install --prefix ${folder}\n`) });
});
