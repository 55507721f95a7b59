import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, relative, resolve } from "node:path";
import { UserError } from "../../model/errors.ts";
import { shellWord } from "../../model/text/shell-word.ts";
import { parseJsonObject } from "../../operations/json-input.ts";
import { command } from "../command.ts";
import { readTextFile } from "../files.ts";
import { STARTER_DAG, starterManifest, starterTest, TEST_RUNNER_MAJOR } from "../starter-files.ts";
import { note } from "../terminal.ts";

/** Returns whether the file is new. */
function create(path: string, text: string): boolean {
  mkdirSync(dirname(path), { recursive: true });
  const isNew = !existsSync(path);
  if (isNew) writeFileSync(path, text, { flag: "wx" });
  note(isNew ? ["green", "  created  "] : ["dim", "  kept     "], relative(".", path));
  return isNew;
}

/** Adds a folder to the end of .gitignore, unless it is there. */
function ignore(path: string, folder: string): void {
  if (!existsSync(path)) return void create(path, `node_modules/\n${folder}/\n`);
  const text = readFileSync(path, "utf8");
  if (text.split("\n").some((line) => line.trim().replace(/^\/|\/\*?$/g, "") === folder)) return;
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  appendFileSync(path, `${text === "" || text.endsWith("\n") ? "" : newline}${folder}/${newline}`);
  note(["green", "  added    "], `${folder}/ to ${relative(".", path)}`);
}

export const commands = [
  command(
    "init [dir]",
    {
      summary: "Make a project with one working DAG and its test",
      details: "It overwrites nothing, so it is safe in a project that exists.",
      examples: ["init", "init pipelines"],
    },
    async ({ dir = "." }, session) => {
      const root = resolve(dir);
      if (statSync(root, { throwIfNoEntry: false })?.isDirectory() === false) {
        throw new UserError(`${dir} is a file. Name a folder, which need not exist yet.`);
      }
      const dags = join(root, relative(".", session.settings.dags));
      const home = relative(".", session.settings.home);
      const manifestPath = join(root, "package.json");
      // Millrace comes from a tarball or a git URL, so a version alone would not say where to get it.
      const installation = dirname(createRequire(import.meta.url).resolve("millrace/package.json"));
      create(manifestPath, starterManifest(basename(root), `file:${installation}`));
      const manifest = parseJsonObject(await readTextFile(manifestPath), relative(".", manifestPath));
      // In a CommonJS project, only the extension can say that a file is a module.
      const hasDag = (extension: string): boolean => existsSync(join(dags, `hello.${extension}`));
      const extension = ["ts", "mts"].find(hasDag) ?? (manifest.type === "module" ? "ts" : "mts");
      // A DAG file that was there already is not the one that the test is for.
      if (create(join(dags, `hello.${extension}`), STARTER_DAG)) {
        create(join(dags, `hello.test.${extension}`), starterTest(`./hello.${extension.replace("ts", "js")}`));
      }
      ignore(join(root, ".gitignore"), home.startsWith("..") || home === "" ? ".millrace" : home);

      const listed = { ...(manifest.dependencies as object), ...(manifest.devDependencies as object) };
      const steps = [
        root !== process.cwd() && `cd ${shellWord(dir)}`,
        !("millrace" in listed) && `npm install ${shellWord(installation)}`,
        !("vitest" in listed) && `npm install --save-dev vitest@${TEST_RUNNER_MAJOR}`,
        "millrace" in listed && "vitest" in listed && !existsSync(join(root, "node_modules")) && "npm install",
        `npx ${session.suggest("run", "hello")}`,
        `npx ${session.suggest("start")}`,
        "npx vitest run",
      ];
      note(`\nNext:\n  ${steps.filter(Boolean).join("\n  ")}`);
    },
  ),
];
