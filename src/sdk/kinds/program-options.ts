import type { z } from "zod";
import { type Renderer, templateFields } from "../templates/renderer.ts";
import type { Program } from "./run-program.ts";

/** An argument or a setting. Text is a template. */
export type Scalar = string | number | boolean;

/** The options of `shell`, `command` and `spark`. */
export interface ProgramOptions {
  /** Variables to add to its environment. Their values are templates. */
  env?: Readonly<Record<string, Scalar>>;
  /** Its working folder, a template. Default: the DAG folder, from which a relative one also starts. */
  cwd?: string;
  /** Exit codes that skip the task. Default 99; `null` for none. */
  skipOnExitCode?: number | readonly number[] | null;
}

export const scalar = (zod: typeof z): z.ZodType =>
  zod.union([zod.string(), zod.number(), zod.boolean()], "text, a number or a boolean");

export function programShape(zod: typeof z): z.ZodRawShape {
  const code = zod.int().min(1).max(255);
  return {
    env: zod.record(zod.string().regex(/^[^=\0]+$/, "a variable's name"), scalar(zod)).optional(),
    cwd: zod.string().min(1).optional(),
    skipOnExitCode: zod.union([code, zod.array(code)], "an exit code from 1 to 255, or a list of them").nullish(),
  };
}

export const programTemplates = ({ env, cwd }: ProgramOptions): Record<string, string> => templateFields({ env, cwd });

export async function renderProgramOptions(
  render: Renderer,
  { env = {}, cwd, skipOnExitCode }: ProgramOptions,
): Promise<Omit<Program, "argv">> {
  const variables: [string, string][] = [];
  for (const [name, value] of Object.entries(env))
    variables.push([name, await render.text(`env.${name}`, String(value))]);
  return { env: Object.fromEntries(variables), cwd: cwd && (await render.text("cwd", cwd)), skipOnExitCode };
}
