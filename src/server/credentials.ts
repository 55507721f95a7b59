import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { TokenRecord, User } from "../model/accounts.ts";
import { tokenHolder } from "../operations/tokens.ts";
import type { Http } from "./route.ts";
import type { Services } from "./services.ts";

/** The actor of a request that has no user. It holds brackets, as no user's name can. */
export const NOBODY = "(nobody)";

/** Browsers share cookies among a host's ports, so each installation's has its own name. */
function cookieName({ baseUrl }: Services): string {
  return baseUrl.port === "" ? "millrace_session" : `millrace_session_${baseUrl.port}`;
}

export async function callerOf(http: Http, services: Services): Promise<(TokenRecord & User) | undefined> {
  const bearer = /^Bearer +(\S+)$/i.exec(http.req.header("authorization") ?? "")?.[1];
  const secret = bearer ?? getCookie(http, cookieName(services));
  return secret === undefined ? undefined : tokenHolder(services.context(NOBODY), secret);
}

export function setSessionCookie(http: Http, services: Services, secret: string, lifetimeMs: number): void {
  const { pathname, protocol } = services.baseUrl;
  setCookie(http, cookieName(services), secret, {
    path: pathname,
    httpOnly: true,
    sameSite: "Strict",
    secure: protocol === "https:",
    maxAge: lifetimeMs / 1000,
  });
}

export function dropSessionCookie(http: Http, services: Services): void {
  deleteCookie(http, cookieName(services), { path: services.baseUrl.pathname });
}

/** Only the last forwarded address is the proxy's own word: the client may have sent the others. */
export function clientAddress(http: Http, { trustProxy }: Services): string {
  const forwarded = trustProxy ? http.req.header("x-forwarded-for")?.split(",").at(-1)?.trim() : undefined;
  return forwarded || (http.env.incoming.socket.remoteAddress ?? "");
}
