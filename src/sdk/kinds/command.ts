import { type KindCall, taskKind } from "../task-kind.ts";
import { renderer, templateFields } from "../templates/renderer.ts";
import {
  type ProgramOptions,
  programShape,
  programTemplates,
  renderProgramOptions,
  type Scalar,
  scalar,
} from "./program-options.ts";
import { type Program, runProgram } from "./run-program.ts";

/** A program and its arguments, each a template. */
export type Argv = readonly Scalar[];

async function render(call: KindCall<Argv, ProgramOptions>): Promise<Program> {
  const templates = renderer(call);
  const argv = await templates.argv("argv", call.body.map(String));
  return { argv, ...(await renderProgramOptions(templates, call.options)) };
}

export const commandKind = taskKind<Argv, ProgramOptions, string>({
  name: "command",
  options: programShape,
  body: (z) => z.array(scalar(z), 'a list of a program and its arguments, such as ["python3", "load.py"]').min(1),
  templates: (argv, options) => ({ ...templateFields({ argv }), ...programTemplates(options) }),
  render,
  run: async (call) => runProgram(call, await render(call)),
});
