import { z } from "zod";
import type { User } from "../../model/accounts.ts";
import { DAY_MS } from "../../model/time/duration.ts";
import { issueToken, redeemLink } from "../../operations/tokens.ts";
import { userWithPassword } from "../../operations/users.ts";
import { callerOf, clientAddress, dropSessionCookie, setSessionCookie } from "../credentials.ts";
import { HttpError } from "../http-error.ts";
import { type Call, route } from "../route.ts";

const COOKIE_LIFETIME_MS = 7 * DAY_MS;

const login = z.object({ username: z.string().max(128), password: z.string() });
const proof = z.union([login, z.object({ link: z.string() })]);

async function signIn(
  { body, context, services, http }: Call<string, unknown, z.output<typeof proof>>,
  name: string,
  lifetimeMs: number,
): Promise<{ user: User; secret: string }> {
  // A link cannot be guessed, so it needs no limit, and still works for a user whose password is under attack.
  const user =
    "link" in body
      ? await redeemLink(context, body.link)
      : await services.throttle.attempt(clientAddress(http, services), body.username, () =>
          userWithPassword(context, body.username, body.password),
        );
  if (user === undefined) {
    const spent = 'This link has been used, or has expired. "millrace users link" makes a new one.';
    throw new HttpError(401, "link" in body ? spent : "The username or the password is wrong.");
  }
  const { username } = user;
  const { secret } = await issueToken(services.context(username), { username, kind: "session", name, lifetimeMs });
  return { user, secret };
}

export const signInRoutes = [
  route(
    "POST /auth/token",
    {
      role: "anyone",
      summary: "Trade a password for a token that lasts a day",
      status: 201,
      body: login,
      reply: z.object({ access_token: z.string() }),
    },
    async (call) => ({ access_token: (await signIn(call, "/auth/token", DAY_MS)).secret }),
  ),
  route("GET /ui/session", { role: "anyone", summary: "Who is signed in" }, async ({ http, services }) => {
    const caller = await callerOf(http, services);
    return { user: caller ? { username: caller.username, role: caller.role } : null, version: services.version };
  }),
  route(
    "POST /ui/session",
    { role: "anyone", summary: "Sign in with a password or a link", body: proof },
    async (call) => {
      const { user, secret } = await signIn(call, "browser", COOKIE_LIFETIME_MS);
      setSessionCookie(call.http, call.services, secret, COOKIE_LIFETIME_MS);
      return { user, version: call.services.version };
    },
  ),
  route(
    "DELETE /ui/session",
    { role: "anyone", summary: "Sign out", status: 204 },
    async ({ http, services, context }) => {
      const caller = await callerOf(http, services);
      if (caller?.kind === "session") await context.store.accounts.removeToken(caller.id);
      dropSessionCookie(http, services);
      return null;
    },
  ),
];
