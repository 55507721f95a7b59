import type { HttpBindings } from "@hono/node-server";
import type { Context as HonoContext } from "hono";
import type { z } from "zod";
import type { Role } from "../model/accounts.ts";
import type { Context } from "../operations/context.ts";
import type { Endpoints } from "./api-types.ts";
import type { Services } from "./services.ts";

export type Http = HonoContext<{ Bindings: HttpBindings }>;
type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

export const INTEGER_PARAMS = [
  "map_index",
  "try_number",
  "task_try_number",
  "version_number",
  "backfill_id",
  "asset_id",
  "event_log_id",
  "import_error_id",
  "callback_id",
] as const;

type ParamNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParamNames<Rest> : never;
type Params<Path> = { [Name in ParamNames<Path>]: Name extends (typeof INTEGER_PARAMS)[number] ? number : string };

/** A request that has passed the guards and its schemas. */
export interface Call<Path = string, Query = unknown, Body = unknown> {
  params: Params<Path>;
  query: Query;
  body: Body;
  /** Its actor is the caller. */
  context: Context;
  services: Services;
  http: Http;
}

interface Description {
  /** The least that may call it. */
  role: Role | "anyone";
  summary: string;
  /** Where it is not 200. */
  status?: 201 | 204;
  /** Where the reply is not JSON. */
  mediaType?: string;
}

export interface Route extends Description {
  method: Method;
  path: string;
  query?: z.ZodObject;
  body?: z.ZodType;
  reply?: z.ZodType;
  handle(call: Call): Promise<unknown>;
}

type Parsed<Schema> = Schema extends z.ZodType ? z.output<Schema> : undefined;

/** A reply is typed by its schema, or else by what the web UI expects. */
type Reply<Key, Schema> = Schema extends z.ZodType
  ? z.output<Schema>
  : Key extends keyof Endpoints
    ? Endpoints[Key]["reply"]
    : null;

/** One description serves the router, the role check, validation, OpenAPI and the docs. */
export function route<
  Key extends `${Method} /${string}`,
  Query extends z.ZodObject | undefined = undefined,
  Body extends z.ZodType | undefined = undefined,
  Schema extends z.ZodType | undefined = undefined,
>(
  key: Key,
  description: Description & { query?: Query; body?: Body; reply?: Schema },
  handle: NoInfer<(call: Call<Key, Parsed<Query>, Parsed<Body>>) => Promise<Reply<Key, Schema> | Response>>,
): Route {
  const [method, path] = key.split(" ") as [Method, string];
  return { ...description, method, path, handle: handle as Route["handle"] };
}
