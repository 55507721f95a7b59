import { UserError } from "../model/errors.ts";
import type { Connection } from "./context.ts";

export const isWebUrl = (text: string): boolean => /^https?:\/\//i.test(text) && URL.canParse(text);

export function basicAuthorization(login: string, password: string | null): string {
  return `Basic ${Buffer.from(`${login}:${password ?? ""}`).toString("base64")}`;
}

/** How long a server asks to be left alone, in seconds or as a date. Undefined if it does not say. */
export function retryAfterMs(headers: Headers): number | undefined {
  const text = headers.get("retry-after") ?? "";
  const ms = /^\d+(\.\d+)?$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, Math.ceil(ms));
}

/** Airflow keeps a scheme in `schema`, and a connection that was written as a URL has its path there. */
export function baseUrlOf({ connId, connType, host, port, schema }: Connection): URL {
  const isScheme = schema === "http" || schema === "https";
  const scheme = isScheme ? schema : connType === "http" ? "http" : "https";
  const text = host?.includes("://") ? host : `${scheme}://${host ?? ""}`;
  if (!isWebUrl(text)) throw new UserError(`Connection "${connId}" needs a host, such as https://example.com.`);
  const url = new URL(text);
  if (port !== null) url.port = String(port);
  if (schema !== null && !isScheme) url.pathname = `${url.pathname.replace(/\/$/, "")}/${schema}`;
  return url;
}
