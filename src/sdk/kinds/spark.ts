import { UserError } from "../../model/errors.ts";
import type { Connection } from "../context.ts";
import { listOf } from "../definition.ts";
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

/** Options that are one flag of `spark-submit`. A list is joined with commas. */
const FLAGS = {
  master: "--master",
  deployMode: "--deploy-mode",
  name: "--name",
  javaClass: "--class",
  jars: "--jars",
  packages: "--packages",
  excludePackages: "--exclude-packages",
  repositories: "--repositories",
  pyFiles: "--py-files",
  files: "--files",
  archives: "--archives",
  propertiesFile: "--properties-file",
  driverClassPath: "--driver-class-path",
  driverMemory: "--driver-memory",
  executorMemory: "--executor-memory",
  executorCores: "--executor-cores",
  totalExecutorCores: "--total-executor-cores",
  numExecutors: "--num-executors",
  yarnQueue: "--queue",
  principal: "--principal",
  keytab: "--keytab",
  proxyUser: "--proxy-user",
} as const;

type Flag = keyof typeof FLAGS;

/** The options of `spark`. Each of `spark-submit`'s flags is one, and all text is a template. */
export interface SparkOptions extends ProgramOptions, Partial<Record<Flag, string | number | readonly string[]>> {
  /** A connection whose host and port are the master. Its extra may give `deploy-mode` and `queue`. */
  connection?: string;
  /** Spark properties, each passed with `--conf`. */
  conf?: Readonly<Record<string, Scalar>>;
  /** The application's own arguments. */
  applicationArgs?: readonly Scalar[];
  /** Default `"spark-submit"`. */
  sparkBinary?: string;
}

function flagsOf({ connType, host, port, extra }: Connection): Partial<Record<Flag, unknown>> {
  const scheme = connType === "spark" && port !== null && !host?.includes("://") ? "spark://" : "";
  const master = host && `${scheme}${host}${port === null ? "" : `:${port}`}`;
  return { master, deployMode: extra?.["deploy-mode"], yarnQueue: extra?.queue };
}

/** What follows the application is its own, so `arguments` can be anything. */
function submission(application: string, options: SparkOptions): { flags: string[]; arguments: string[] } {
  const named = Object.entries(FLAGS).flatMap(([name, flag]) => {
    const value = options[name as Flag];
    return value === undefined ? [] : [flag, listOf<Scalar>(value).join(",")];
  });
  const conf = Object.entries(options.conf ?? {}).flatMap(([key, value]) => ["--conf", `${key}=${value}`]);
  return { flags: [...named, ...conf], arguments: [application, ...(options.applicationArgs ?? []).map(String)] };
}

async function render(call: KindCall<string, SparkOptions>): Promise<Program> {
  const { body, options, ctx } = call;
  const stored = options.connection === undefined ? {} : flagsOf(await ctx.connection(options.connection));
  const defaults = Object.entries({ name: `${ctx.dagId}.${ctx.taskId}`, ...stored }).flatMap(([name, value]) =>
    value && options[name as Flag] === undefined ? [FLAGS[name as Flag], String(value)] : [],
  );
  const { flags, arguments: rest } = submission(body, options);
  const templates = renderer(call);
  const argv = await templates.argv("argv", [options.sparkBinary ?? "spark-submit", ...defaults, ...flags, ...rest]);
  if (argv.at(-rest.length)?.startsWith("-")) {
    throw new UserError("The application's path starts with -, so spark-submit would read it as a flag.");
  }
  return { argv, ...(await renderProgramOptions(templates, options)) };
}

export const sparkKind = taskKind<string, SparkOptions, string>({
  name: "spark",
  options(z) {
    const flag = z.union([z.string(), z.number(), z.array(z.string())], "text, a number or a list").optional();
    return {
      ...programShape(z),
      ...Object.fromEntries(Object.keys(FLAGS).map((name) => [name, flag])),
      connection: z.string().min(1).optional(),
      conf: z.record(z.string(), scalar(z)).optional(),
      applicationArgs: z.array(scalar(z)).optional(),
      sparkBinary: z.string().min(1).optional(),
    };
  },
  body: (z) => z.string("the path of a .py or .jar file").min(1),
  templates(application, options) {
    const names = [...Object.keys(FLAGS), "conf", "applicationArgs", "sparkBinary"] as (keyof SparkOptions)[];
    const fields = Object.fromEntries(names.map((name) => [name, options[name]]));
    return { ...templateFields({ application, ...fields }), ...programTemplates(options) };
  },
  render,
  run: async (call) => runProgram(call, await render(call)),
});
