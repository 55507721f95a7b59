import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { anchorsOf, type Block, blocksOf, linksOf, pagesIn, textOf } from "./support/markdown.ts";
import { CLI, createProject, type Project, ROOT, Running } from "./support/project.ts";

const PAGES = [...pagesIn("."), ...pagesIn("docs")];

/** Files that the examples name and do not show. */
const UNSHOWN = {
  "dags/load.sql": "SELECT 1",
  "dags/sql/export.sql": "SELECT 1",
  "dags/teams/ads/rules.yaml": "{ schedule: '@daily', application: rules.py, failed_mentions: [U024BE7LH] }",
};

/** A stand-in, a program, a server, a wait or an alert. */
const NEEDS_THE_WORLD =
  /^declare |\.(shell|command|http|sql|spark|use|sensor|waitForTask|triggerDag)\(|\b(slack|email|webhook|fetch|connection)\(/m;

/** A block names its file in a first-line comment, if others refer to it. */
const namedFile = ({ text }: Block) => /^\/\/ (\S+\.m?ts)\n/.exec(text)?.[1];

function fileOf(block: Block): string | undefined {
  const { language, text, line } = block;
  if (language === "yaml") return /^tasks:/m.test(text) ? `dags/line-${line}.dag.yaml` : undefined;
  if (language !== "ts") return undefined;
  return namedFile(block) ?? `dags/line-${line}${text.includes('"millrace/testing"') ? ".test" : ""}.ts`;
}

const examplesOf = (page: string) => blocksOf(page).filter(fileOf);

/** A project in which this checkout is the installed package. */
function projectWithMillrace(files: Record<string, string> = {}): Project {
  const project = createProject({ "package.json": '{ "type": "module" }', ...files });
  rmSync(project.path("node_modules"));
  mkdirSync(project.path("node_modules"));
  symlinkSync(ROOT, project.path("node_modules/millrace"));
  for (const name of readdirSync(join(ROOT, "node_modules"))) {
    symlinkSync(join(ROOT, "node_modules", name), project.path(`node_modules/${name}`));
  }
  return project;
}

test("links lead to a file and a heading", () => {
  const examples = readdirSync(join(ROOT, "examples")).flatMap((name) =>
    name.includes(".") ? [] : pagesIn(join("examples", name)),
  );
  const broken = [...PAGES, ...examples].flatMap((page) =>
    linksOf(page)
      .filter((link) => {
        if (/^\w+:/.test(link)) return false;
        const [path, anchor] = link.split("#");
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
      })
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("each difference from Airflow names its test", () => {
  const [, tables] = /^## Deliberate differences$(.*)^## What Millrace lacks$/ms.exec(
    textOf("docs/coming-from-airflow.md"),
  )!;
  const rows = tables.split("\n").filter((line) => line.startsWith("| ") && !line.endsWith("| |"));
  const untested = rows.filter((row) => {
    const [, file, title] = /\[test\]\(\.\.\/(\S+) "(.+)"\)/.exec(row) ?? [];
    return file === undefined || !textOf(file).includes(title);
  });
  expect([rows.length > 0, untested]).toEqual([true, []]);
});

test("every TypeScript example compiles against the shipped types", () => {
  const files = PAGES.flatMap((page) =>
    examplesOf(page).map((block) => [`${basename(page)}/${fileOf(block)}`, block.text]),
  );
  const compilerOptions = { strict: true, module: "nodenext", types: ["node"], skipLibCheck: true, noEmit: true };
  const project = projectWithMillrace({
    ...Object.fromEntries(files),
    "tsconfig.json": JSON.stringify({ compilerOptions }),
  });
  const { status, stdout } = spawnSync(join(ROOT, "node_modules/.bin/tsc"), { cwd: project.dir, encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});

test.each(PAGES.filter((page) => examplesOf(page).length > 0))(
  "%s: DAGs load clean, and run if they can",
  async (page) => {
    const examples = examplesOf(page);
    const project = projectWithMillrace({
      ...UNSHOWN,
      ...Object.fromEntries(examples.map((block) => [fileOf(block), block.text])),
    });
    expect(await project.run("check -o json")).toMatchObject({ code: 0, stdout: "[]\n" });
    for (const { text } of examples.filter((block) => !namedFile(block) && !NEEDS_THE_WORLD.test(block.text))) {
      for (const [, dagId] of text.matchAll(/^export .*\bdag\("(\w+)"/gm)) await project.ok(`run ${dagId}`);
    }
  },
);

const SIMULATIONS = PAGES.flatMap((page) =>
  examplesOf(page)
    .filter(({ text }) => text.includes('"millrace/testing"') && !/^declare |from "(\.|vitest)/m.test(text))
    .map((block) => ({ page, ...block })),
);

test.each(SIMULATIONS)("$page:$line: the simulation passes", ({ text }) => {
  const project = projectWithMillrace({ "example.mjs": transformSync(text, { loader: "ts" }).code });
  const { status, stdout, stderr } = spawnSync(process.execPath, ["example.mjs"], {
    cwd: project.dir,
    encoding: "utf8",
  });
  expect(status, stdout + stderr).toBe(0);
});

/** Shown output is part of what is printed, and `...` stands for any text. */
function expectShown(printed: string, shown: string): void {
  let rest = printed;
  for (const piece of shown.split("...").map((part) => part.trim())) {
    expect(rest).toContain(piece);
    rest = rest.slice(rest.indexOf(piece) + piece.length);
  }
}

async function type(project: Project, { text }: Block): Promise<void> {
  for (const [, line, shown] of text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) {
    const script = `exec 2>&1; millrace() { "$0" "${CLI}" "$@"; }; npx() { "$@"; }; ${line}`;
    // What is left in the background must not hold the pipe open.
    const stdio = line.endsWith("&") ? "ignore" : "pipe";
    const shell = spawn("bash", ["-c", script, process.execPath], { cwd: project.dir, env: project.env, stdio });
    const { code, stdout } = await new Running(shell).finished;
    expect(code, `${line}\n${stdout}`).toBe(Number(/# exits with (\d+)/.exec(line)?.[1] ?? 0));
    expectShown(stdout, shown);
  }
}

function edit(project: Project, file: string, { text }: Block): void {
  const side = (sign: string) => text.replace(/^(.)(.*\n)/gm, (_, first, rest) => (first === sign ? rest : ""));
  expect(project.read(file)).toContain(side("-"));
  project.write(
    file,
    project.read(file).replace(side("-"), () => side("+")),
  );
}

test.each(["docs/tutorial.md", "docs/scheduling.md"])("%s can be followed from top to bottom", async (page) => {
  const project = createProject();
  let file = "";
  for (const block of blocksOf(page)) {
    if (block.language === "console") await type(project, block);
    if (block.language === "diff") edit(project, file, block);
    if (namedFile(block)) {
      file = namedFile(block)!;
      project.write(file, block.text);
    }
  }
});
