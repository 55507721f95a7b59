import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inSingleQuotes } from "../../model/text/shell-word.ts";
import type { ShellScript } from "../quoting/shell.ts";
import { type KindCall, taskKind } from "../task-kind.ts";
import { renderer } from "../templates/renderer.ts";
import { type ProgramOptions, programShape, programTemplates, renderProgramOptions } from "./program-options.ts";
import { type Program, runProgram } from "./run-program.ts";

type Call = KindCall<string, ProgramOptions>;
type Rendered = [ShellScript, Omit<Program, "argv">];

/** Linux takes 128 KiB in one argument or variable, and a character is up to three bytes. */
const MAX_INLINE_LENGTH = 40_000;

async function render(call: Call): Promise<Rendered> {
  const templates = renderer(call);
  return [await templates.shell("script", call.body), await renderProgramOptions(templates, call.options)];
}

async function runFromFile(call: Call, [{ script, env }, options]: Rendered): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "millrace-"));
  try {
    const file = join(folder, "script.sh");
    const assignments = Object.entries(env).map(([name, value]) => `${name}='${inSingleQuotes(value)}'; `);
    writeFileSync(file, assignments.join("") + script);
    return await runProgram(call, { ...options, name: "The script", argv: ["bash", file] });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export const shellKind = taskKind<string, ProgramOptions, string>({
  name: "shell",
  options: programShape,
  body: (z) => z.string("a bash script").min(1),
  templates: (script, options) => ({ script, ...programTemplates(options) }),
  render,
  async run(call) {
    const rendered = await render(call);
    const [{ script, env }, options] = rendered;
    const length = Object.values(env).reduce((sum, value) => sum + value.length + 20, script.length);
    if (length > MAX_INLINE_LENGTH) return runFromFile(call, rendered);
    const argv = ["bash", "-c", "--", script];
    return runProgram(call, { ...options, name: "The script", argv, env: { ...options.env, ...env } });
  },
});
