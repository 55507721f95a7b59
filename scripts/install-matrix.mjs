// Installs HEAD in each way that a user may, and follows `millrace init` to the letter. It needs the npm registry.
// Usage: npm run test:install -- [NODE_FOLDER ...], where each folder holds bin/node and include/node.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const scratch = mkdtempSync(join(tmpdir(), "millrace-install-"));
const given = process.argv.slice(2).map((folder) => resolve(folder));
const nodes = given.length > 0 ? given : [join(process.execPath, "../..")];

function shell(line, { cwd, env }) {
  const { status, stdout, stderr } = spawnSync("sh", ["-c", line], { cwd, env, encoding: "utf8", timeout: 900_000 });
  if (status !== 0) throw new Error(`${line}\n${stdout}${stderr}`);
  return stdout + stderr;
}

/** What `npm run` adds would make this checkout's packages and settings visible. */
function userEnv(node, prefix) {
  const own = Object.entries(process.env).filter(([name]) => !/^(npm_|MILLRACE_)/i.test(name));
  const path = process.env.PATH.split(":").filter((folder) => !folder.includes("node_modules"));
  return {
    ...Object.fromEntries(own),
    PATH: [join(prefix, "bin"), join(node, "bin"), ...path].join(":"),
    MILLRACE_PORT: "0",
    npm_config_prefix: prefix,
    npm_config_nodedir: node,
    npm_config_build_from_source: "true",
  };
}

async function serves(cli, user) {
  const server = spawn(cli, ["start"], user);
  const ended = once(server, "close");
  const timer = setTimeout(() => server.kill("SIGKILL"), 120_000);
  try {
    let said = "";
    for await (const text of server.stderr.iterator({ destroyOnReturn: false })) {
      said += text;
      const url = /(http:\/\/[\w.]+:\d+)[\s/]/.exec(said)?.[1];
      if (url && (await (await fetch(url)).text()).includes("assets/")) return;
    }
    throw new Error(`millrace start served no web UI\n${said}`);
  } finally {
    server.stderr.resume();
    server.kill();
    await ended;
    clearTimeout(timer);
  }
}

async function useProject(cli, user) {
  const [, next] = shell(`${cli} init`, user).split("Next:\n");
  shell(`${cli} check --strict && ${cli} run hello --date 2026-03-09`, user);
  await serves(cli, user);
  for (const step of next.trim().split("\n")) if (!step.endsWith(" start")) shell(step, user);
  shell(`node -e 'require("millrace").dag("required")'`, user);
}

function installGlobally(source, user) {
  if (source.endsWith(".tgz")) return shell(`npm install --global ${source}`, user);
  const steps = /npm pack GIT_URL\n.*?(npm install .*)/.exec(shell(`! npm install --global ${source}`, user));
  if (steps === null) throw new Error("a global install from git failed, and did not say what to do instead");
  shell(`npm pack ${source} && ${steps[1]}`, user);
}

async function tryInstall(node, source, scope, report) {
  const folder = mkdtempSync(join(scratch, "case-"));
  const env = userEnv(node, join(folder, "global"));
  if (scope === "global") installGlobally(source, { cwd: folder, env });
  for (const type of ["module", "commonjs"]) {
    const user = { cwd: join(folder, type), env };
    mkdirSync(user.cwd);
    // With no package.json, `init` makes a module.
    if (scope === "local" || type === "commonjs") writeFileSync(join(user.cwd, "package.json"), `{"type":"${type}"}`);
    if (scope === "local") shell(`npm install ${source}`, user);
    const size = shell(`du -sk ${scope === "local" ? "node_modules" : "../global"}`, user);
    await useProject(scope === "local" ? "node_modules/.bin/millrace" : "millrace", user);
    report(`${type}: ok, ${Math.round(Number.parseInt(size, 10) / 1024)} MiB`);
  }
  rmSync(folder, { recursive: true });
}

const clone = join(scratch, "clone");
execFileSync("git", ["clone", "--quiet", join(import.meta.dirname, ".."), clone]);
shell("npm pack --pack-destination ..", { cwd: clone, env: userEnv(nodes[0], join(scratch, "global")) });
const tarball = readdirSync(scratch).find((name) => name.endsWith(".tgz"));
const sources = { tarball: join(scratch, tarball), git: `git+file://${clone}` };

for (const [name, source] of Object.entries(sources)) {
  for (const node of nodes) {
    const version = execFileSync(join(node, "bin/node"), ["--version"], { encoding: "utf8" }).trim();
    for (const scope of ["local", "global"]) {
      const report = (text) => console.log(`Node ${version}, ${name}, ${scope}, ${text}`);
      await tryInstall(node, source, scope, report).catch((error) => {
        report(`FAILED: ${error.message}`);
        process.exitCode = 1;
      });
    }
  }
}
if (process.exitCode) console.log(`What failed is kept in ${scratch}`);
else rmSync(scratch, { recursive: true });
