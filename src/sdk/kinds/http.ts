import type { Json } from "../../model/spec.ts";
import { lazy } from "../../model/system/lazy.ts";
import type { Duration } from "../../model/time/duration.ts";
import { taskKind } from "../task-kind.ts";
import { templateFields } from "../templates/renderer.ts";
import { type Scalar, scalar } from "./program-options.ts";

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"] as const;

/** A request. All its text is a template. */
export interface HttpRequest {
  /** With the `connection` option, the part that follows the connection's address. */
  url: string;
  /** Default `"POST"` with `json` or `data`, and otherwise `"GET"`. */
  method?: (typeof METHODS)[number];
  headers?: Readonly<Record<string, Scalar>>;
  /** Added to the URL's query. */
  query?: Readonly<Record<string, Scalar>>;
  /** A JSON body. A string that is just one `{{ value }}` keeps that value's type. */
  json?: Json;
  /** A form's fields, or the text of the body. */
  data?: string | Readonly<Record<string, Scalar>>;
}

/** The options of `http`. */
export interface HttpOptions {
  /** Gives the address, a login and password for basic authentication, and headers in its extra. */
  connection?: string;
  /** How long the request may take, to the end of the answer. Default `"1m"`. */
  requestTimeout?: Duration;
}

const client = lazy(() => import("./http-client.ts"));

export const httpKind = taskKind<string | HttpRequest, HttpOptions, unknown>({
  name: "http",
  options: (z, { duration }) => ({ connection: z.string().min(1).optional(), requestTimeout: duration.optional() }),
  body(z) {
    const fields = z.record(z.string(), scalar(z));
    const request = z.strictObject({
      url: z.string(),
      method: z.enum(METHODS).optional(),
      headers: fields.optional(),
      query: fields.optional(),
      json: z.json().optional(),
      data: z.union([z.string(), fields], "text, or a form's fields").optional(),
    });
    return z.union([z.string().min(1), request], "a URL, or a request such as { url, method, headers, json }");
  },
  templates(body) {
    if (typeof body === "string") return { url: body };
    const { method, ...fields } = body;
    const sent = [body.json, body.data].filter((given) => given !== undefined).length;
    if (sent > 1) throw new Error("a request has one body. Give json or data, and not both.");
    if (sent > 0 && (method === "GET" || method === "HEAD")) {
      throw new Error(`a ${method} request has no body. Put its fields in query.`);
    }
    return templateFields(fields);
  },
  render: async (call) => (await client()).renderRequest(call),
  run: async (call) => (await client()).send(call),
});
