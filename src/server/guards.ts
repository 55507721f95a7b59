import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import { HttpError } from "./http-error.ts";

export const SECURITY_HEADERS = {
  // React and the graph library set styles on elements; scripts come only from our own files.
  "content-security-policy":
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; object-src 'none'; " +
    "base-uri 'self'; form-action 'self'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};

/**
 * A page on another site can point its own name at this machine, and then talk to us as if it were ours.
 * It cannot do that with an address, so only names are checked.
 */
export function checkHost(names: string[]): MiddlewareHandler {
  const known = new Set(["localhost", ...names.map((name) => name.toLowerCase())]);
  return async (http, next) => {
    const { hostname } = new URL(http.req.url);
    if (!known.has(hostname) && isIP(hostname.replace(/^\[|\]$/g, "")) === 0) {
      throw new HttpError(
        403,
        `This server does not answer to the name "${hostname}". ` +
          "Put the name in MILLRACE_BASE_URL, or add it to MILLRACE_ALLOWED_HOSTS.",
      );
    }
    await next();
  };
}

/** SameSite cookies are not enough: another port of this host, or a sibling subdomain, counts as the same site. */
export function checkOrigin(baseUrl: URL): MiddlewareHandler {
  return async (http, next) => {
    const origin = http.req.header("origin");
    if (origin !== undefined && origin !== baseUrl.origin && origin !== new URL(http.req.url).origin) {
      throw new HttpError(
        403,
        `Requests from pages at ${origin} are refused. If that is this server's address, set MILLRACE_BASE_URL to it.`,
      );
    }
    await next();
  };
}
