import { UserError } from "../../model/errors.ts";
import type { Connection } from "../context.ts";
import { baseUrlOf, basicAuthorization, isWebUrl } from "../http-basics.ts";
import type { KindCall } from "../task-kind.ts";
import { type Renderer, renderer } from "../templates/renderer.ts";
import type { HttpOptions, HttpRequest } from "./http.ts";

export type HttpCall = KindCall<string | HttpRequest, HttpOptions>;

export interface RenderedRequest {
  url: URL;
  method: string;
  headers: Headers;
  body: string | undefined;
}

const FORM = "application/x-www-form-urlencoded";
/** What Airflow reads from a connection's extra as settings. The rest are headers. */
const NOT_HEADERS =
  /^(proxy|proxies|stream|verify|verify_ssl|cert|timeout|allow_redirects|max_redirects|trust_env|check_response)$/;

function headersOf({ login, password, extra }: Connection): Headers {
  const headers = new Headers(login === null ? {} : { authorization: basicAuthorization(login, password) });
  for (const [name, value] of Object.entries(extra ?? {})) {
    if (!NOT_HEADERS.test(name) && typeof value !== "object") headers.set(name, String(value));
  }
  return headers;
}

async function formOf(render: Renderer, field: string, fields: HttpRequest["query"] = {}): Promise<string> {
  const form = new URLSearchParams();
  for (const [name, value] of Object.entries(fields))
    form.set(name, await render.text(`${field}.${name}`, String(value)));
  return form.toString();
}

async function bodyOf(render: Renderer, { json, data }: HttpRequest, headers: Headers): Promise<string | undefined> {
  if (json === undefined && data === undefined) return undefined;
  const isJson = data === undefined || (typeof data === "string" && /^\s*(\[|\{\s*")/.test(data));
  const type =
    headers.get("content-type") ?? (isJson ? "application/json" : typeof data === "object" ? FORM : "text/plain");
  headers.set("content-type", type);
  if (data === undefined) return render.json("json", json);
  if (typeof data === "string") return render.body("data", data, type);
  return /json/i.test(type) ? render.json("data", data) : formOf(render, "data", data);
}

export async function renderRequest(call: HttpCall): Promise<RenderedRequest> {
  const request = typeof call.body === "string" ? { url: call.body } : call.body;
  const render = renderer(call);
  const connection = call.options.connection && (await call.ctx.connection(call.options.connection));
  if (connection && /^https?:/i.test(request.url)) {
    throw new UserError(
      `With a connection, url is what follows its address, such as "/orders". It is "${request.url}".`,
    );
  }
  const address = await render.url(
    "url",
    request.url,
    connection ? baseUrlOf(connection).href.replace(/\/$/, "") : undefined,
  );
  if (!isWebUrl(address)) {
    throw new UserError(`"${address}" is not a URL. Start it with https://, or give the task a connection.`);
  }
  const url = new URL(address);
  url.search = [url.search, await formOf(render, "query", request.query)].filter(Boolean).join("&");
  const headers = connection ? headersOf(connection) : new Headers();
  if (url.username !== "" || url.password !== "") {
    headers.set(
      "authorization",
      basicAuthorization(decodeURIComponent(url.username), decodeURIComponent(url.password)),
    );
    Object.assign(url, { username: "", password: "" });
  }
  for (const [name, value] of Object.entries(request.headers ?? {})) {
    headers.set(name, await render.header(`headers.${name}`, String(value)));
  }
  const body = await bodyOf(render, request, headers);
  return { url, method: request.method ?? (body === undefined ? "GET" : "POST"), headers, body };
}
