import { isUserError, UserError } from "../model/errors.ts";
import { DEFAULT_LIMITS, LIMIT_SETTINGS, type Limits } from "../model/limits.ts";
import { EXECUTOR_NAMES } from "../model/spec.ts";
import { DEFAULT_LEADER_TIMEOUT_MS } from "../model/store.ts";
import { formatDuration } from "../model/time/duration.ts";
import {
  durationBetween,
  durationWithUnit,
  list,
  oneOf,
  path,
  positiveDuration,
  type Reader,
  serverUrl,
  text,
  webAddress,
  wholeNumber,
  yesOrNo,
} from "./setting-values.ts";

export interface Setting<T = unknown> {
  variable: string;
  /** With the name of its value: `--dags <folder>`. */
  flag?: string;
  /** As it would be typed. Without one, the setting may be undefined. */
  default?: string;
  description: string;
  read: Reader<T>;
}

function limit(name: keyof Limits, description: string): Setting<number> & { default: string } {
  const isDuration = name.endsWith("Ms");
  return {
    variable: LIMIT_SETTINGS[name],
    default: (isDuration ? formatDuration : String)(DEFAULT_LIMITS[name]),
    description,
    read: isDuration ? positiveDuration : wholeNumber(1),
  };
}

/** Every setting. A flag comes before its variable, and that before the default. */
export const SETTINGS = {
  dags: {
    variable: "MILLRACE_DAGS",
    flag: "--dags <folder>",
    default: "./dags",
    description: "The folder that holds the DAG files",
    read: path,
  },
  home: {
    variable: "MILLRACE_HOME",
    flag: "--home <folder>",
    default: "./.millrace",
    description: "The folder for Millrace's own files: the SQLite database, logs and the encryption key",
    read: path,
  },
  databaseUrl: {
    variable: "MILLRACE_DATABASE_URL",
    description: "A PostgreSQL database, to use instead of SQLite in the home folder",
    read: serverUrl(["postgres", "postgresql"], "postgres://user:password@host:5432/database"),
  },
  leaderTimeoutMs: {
    variable: "MILLRACE_LEADER_TIMEOUT",
    default: formatDuration(DEFAULT_LEADER_TIMEOUT_MS),
    description: "On PostgreSQL, how long the leading scheduler may be frozen or cut off before another takes over",
    read: durationBetween("1s", "1d"),
  },
  logRetentionMs: {
    variable: "MILLRACE_LOG_RETENTION",
    description: "How long after its end a run keeps its logs, such as 30d; by default, until the run is deleted",
    read: durationWithUnit,
  },
  secretKey: {
    variable: "MILLRACE_SECRET_KEY",
    description: "The key that encrypts variables and connections; by default, a file made in the home folder",
    read: text,
  },
  executor: {
    variable: "MILLRACE_EXECUTOR",
    default: "local",
    description: `Where tasks run, unless they say otherwise: ${EXECUTOR_NAMES.join(", ")}`,
    read: oneOf(EXECUTOR_NAMES),
  },
  redisUrl: {
    variable: "MILLRACE_REDIS_URL",
    description: "The Redis server of the bullmq executor",
    read: serverUrl(["redis", "rediss"], "redis://host:6379"),
  },
  parallelism: {
    variable: "MILLRACE_PARALLELISM",
    default: "32",
    description: "How many tries may run at once",
    read: wholeNumber(1),
  },
  workerConcurrency: {
    variable: "MILLRACE_WORKER_CONCURRENCY",
    flag: "--concurrency <number>",
    default: "32",
    description: "How many tries one worker may run at once",
    read: wholeNumber(1),
  },
  workerName: {
    variable: "MILLRACE_WORKER_NAME",
    description: "What a worker is called in the UI and in its tries; by default, its host and process id",
    read: text,
  },
  workerTimeoutMs: {
    variable: "MILLRACE_WORKER_TIMEOUT",
    default: "30s",
    description: "How long a worker or Pod may give no heartbeat before its tries count as lost",
    read: positiveDuration,
  },
  podTemplate: {
    variable: "MILLRACE_KUBERNETES_POD_TEMPLATE",
    description: "A YAML file with the Pod that the kubernetes executor runs each try in",
    read: path,
  },
  namespace: {
    variable: "MILLRACE_KUBERNETES_NAMESPACE",
    description: "Where the kubernetes executor makes its Jobs; by default, the scheduler's own namespace",
    read: text,
  },
  pendingTimeoutMs: {
    variable: "MILLRACE_KUBERNETES_PENDING_TIMEOUT",
    default: "15m",
    description: "How long a try's Pod may take to start before the try fails",
    read: positiveDuration,
  },
  host: {
    variable: "MILLRACE_HOST",
    flag: "--host <address>",
    default: "127.0.0.1",
    description: "The address that the web server listens on",
    read: text,
  },
  port: {
    variable: "MILLRACE_PORT",
    flag: "--port <number>",
    default: "8080",
    description: "The web server's port; 0 takes any that is free",
    read: wholeNumber(0, 65_535),
  },
  baseUrl: {
    variable: "MILLRACE_BASE_URL",
    description:
      "Where people reach the web UI, for links and cookies, with any path prefix of a proxy; by default, the host and port",
    read: webAddress,
  },
  allowedHosts: {
    variable: "MILLRACE_ALLOWED_HOSTS",
    description: "More host names that the web server answers to, beside localhost and that of the base URL",
    read: list,
  },
  trustProxy: {
    variable: "MILLRACE_TRUST_PROXY",
    default: "false",
    description: "Whether all requests come through a proxy that adds the client's address to X-Forwarded-For",
    read: yesOrNo,
  },
  pausedByDefault: {
    variable: "MILLRACE_DAGS_ARE_PAUSED_AT_CREATION",
    default: "false",
    description: "Whether a new DAG starts paused, unless it says otherwise",
    read: yesOrNo,
  },
  maxTasksPerDag: limit("maxTasksPerDag", "The most tasks in one DAG"),
  maxMapLength: limit("maxMapLength", "The most instances of one mapped task"),
  maxBackfillRuns: limit("maxBackfillRuns", "The most runs in one backfill, or one range of `millrace run`"),
  maxConfBytes: limit("maxConfBytes", "The largest conf of a run, as JSON"),
  maxOutputBytes: limit("maxOutputBytes", "The largest output of a task"),
  maxInputBytes: limit("maxInputBytes", "The most that a try gets in all its inputs, or a task maps over"),
  loadTimeoutMs: limit("loadTimeoutMs", "How long a DAG file may take to load"),
  logKeepBytes: limit("logKeepBytes", "How much of its start, and as much of its end, a try's log keeps"),
} satisfies Record<string, Setting>;

export type SettingName = keyof typeof SETTINGS;

type ValueOf<S extends Setting> = ReturnType<S["read"]> | (S extends { default: string } ? never : undefined);
export type Settings = { [Name in SettingName]: ValueOf<(typeof SETTINGS)[Name]> };

function readSetting(setting: Setting, flagged: string | undefined, env: NodeJS.ProcessEnv): unknown {
  // An empty variable counts as unset, as it does for most programs. An empty flag is a script's mistake.
  const given = flagged ?? (env[setting.variable]?.trim() || setting.default);
  try {
    if (given === "") throw new UserError("it is empty. Give a value, or leave it out.");
    return given === undefined ? undefined : setting.read(given);
  } catch (error) {
    if (!isUserError(error)) throw error;
    const source = (flagged !== undefined && setting.flag?.split(" ")[0]) || setting.variable;
    throw new UserError(`${source}: ${error.message}`);
  }
}

/** `flags` holds text as it was typed, by the names of `SETTINGS`. */
export function readSettings(flags: Partial<Record<SettingName, string>> = {}, env = process.env): Settings {
  const names = Object.keys(SETTINGS) as SettingName[];
  return Object.fromEntries(names.map((name) => [name, readSetting(SETTINGS[name], flags[name], env)])) as Settings;
}

export function limitsOf(settings: Settings): Limits {
  const names = Object.keys(DEFAULT_LIMITS) as (keyof Limits)[];
  return Object.fromEntries(names.map((name) => [name, settings[name]])) as Limits;
}

/** Where the web UI is, without a slash at its end. */
export function baseUrlOf({ baseUrl, host, port }: Settings): string {
  const name = host === "0.0.0.0" || host === "::" ? "localhost" : host;
  return baseUrl ?? `http://${name.includes(":") ? `[${name}]` : name}:${port}`;
}
