import type { RequestListener } from "node:http";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { Hono } from "hono/tiny";
import { z } from "zod";
import { mayAct } from "../model/accounts.ts";
import { isUserError } from "../model/errors.ts";
import { LIMIT_SETTINGS } from "../model/limits.ts";
import { callerOf, NOBODY } from "./credentials.ts";
import { checkHost, checkOrigin, SECURITY_HEADERS } from "./guards.ts";
import { HttpError, STATUS_OF } from "./http-error.ts";
import { isIntegerParam, readBody, readParams, readQuery } from "./request-input.ts";
import type { Http, Route } from "./route.ts";
import { ROUTES } from "./routes/all.ts";
import type { Services } from "./services.ts";
import { acceptsGzip, webFiles } from "./web-files.ts";

/** All that a stranger may send, and the room beside a conf. */
const SMALL_BODY_BYTES = 64 * 1024;
const GZIP_FROM_BYTES = 16 * 1024;
const NO_QUERY = z.object({});

const compress = promisify(gzip);

function routerPath(path: string): string {
  return path.replace(/\{(\w+)\}/g, (_, name: string) => {
    if (isIntegerParam(name)) return `:${name}{-?[0-9]{1,15}}`;
    return name === "variable_key" || name === "pool_name" ? `:${name}{.+}` : `:${name}`;
  });
}

async function actorFor({ role }: Route, http: Http, services: Services): Promise<string> {
  if (role === "anyone") return NOBODY;
  const caller = await callerOf(http, services);
  if (caller === undefined) {
    const advice =
      'Sign in, or send "Authorization: Bearer" with a token from POST /auth/token or "millrace tokens create".';
    throw new HttpError(401, `Not authenticated. ${advice}`, { "www-authenticate": "Bearer" });
  }
  if (!mayAct(caller.role, role)) {
    throw new HttpError(403, `This needs the role ${role}, and "${caller.username}" has the role ${caller.role}.`);
  }
  return caller.username;
}

async function answer(route: Route, http: Http, services: Services): Promise<Response> {
  const context = services.context(await actorFor(route, http, services));
  // No name or id holds one, and PostgreSQL cannot be asked about it.
  if (http.req.url.includes("%00")) throw new HttpError(400, "The address holds a NUL character.");
  const query = readQuery(http, route.query ?? NO_QUERY);
  const body =
    route.body &&
    (route.role === "anyone"
      ? await readBody(http, route.body, SMALL_BODY_BYTES)
      : await readBody(
          http,
          route.body,
          context.limits.maxConfBytes + SMALL_BODY_BYTES,
          ` ${LIMIT_SETTINGS.maxConfBytes} raises that.`,
        ));
  const reply = await route.handle({ params: readParams(http), query, body, context, services, http });
  if (reply instanceof Response) return reply;
  if (route.status === 204) return http.body(null, 204);
  const text = JSON.stringify(reply);
  const headers = { "content-type": "application/json" };
  if (text.length < GZIP_FROM_BYTES || !acceptsGzip(http)) return http.body(text, route.status ?? 200, headers);
  return http.body(await compress(text, { level: 1 }), route.status ?? 200, { ...headers, "content-encoding": "gzip" });
}

export function httpApp(services: Services): RequestListener {
  const { baseUrl } = services;
  const prefix = baseUrl.pathname.replace(/\/$/, "");
  const app = new Hono<{ Bindings: HttpBindings }>();
  app.use(async (http, next) => {
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) http.header(name, value);
    await next();
  });
  app.use(checkHost([baseUrl.hostname, ...services.allowedHosts]), checkOrigin(baseUrl));
  for (const route of ROUTES) app.on(route.method, routerPath(route.path), (http) => answer(route, http, services));
  app.get("*", webFiles(services.webFolder, prefix));
  app.notFound((http) =>
    http.json({ detail: `There is no ${http.req.method} ${http.req.path}. /openapi.json lists the routes.` }, 404),
  );
  app.onError((error, http) => {
    if (error instanceof HttpError) return http.json({ detail: error.detail }, error.status, error.headers);
    if (isUserError(error)) return http.json({ detail: error.message }, STATUS_OF[error.code]);
    if (!http.req.raw.signal.aborted)
      services.report(`${http.req.method} ${JSON.stringify(http.req.path)} failed: ${error.stack}`);
    return http.json({ detail: "Internal server error. The server's output has the cause." }, 500);
  });
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  return (request, response) => {
    // A proxy may pass the prefix on, or take it off.
    const url = request.url ?? "/";
    const rest = url.slice(prefix.length);
    if (url.startsWith(prefix) && /^(\/|\?|$)/.test(rest)) request.url = rest.startsWith("/") ? rest : `/${rest}`;
    void listener(request, response);
  };
}
