import { createHash, randomBytes } from "node:crypto";
import type { TokenKind, TokenRecord, User } from "../model/accounts.ts";
import { UserError } from "../model/errors.ts";
import { HOUR_MS } from "../model/time/duration.ts";
import { audit } from "./audit.ts";
import type { Context } from "./context.ts";
import { findUser } from "./users.ts";

const LINK_LIFETIME_MS = HOUR_MS;
/** The Admin that a new installation's link signs in. */
const FIRST_USER = "owner";

/** A secret is 256 random bits, so a fast hash is enough. */
function hashOf(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}

/** The secret is returned once, and never stored. */
export async function issueToken(
  context: Context,
  { lifetimeMs, ...fields }: { username: string; kind: TokenKind; name: string | null; lifetimeMs: number | null },
): Promise<{ token: TokenRecord; secret: string }> {
  await findUser(context, fields.username);
  const createdAt = context.clock.now();
  const expiresAt = lifetimeMs === null ? null : createdAt + lifetimeMs;
  const token = { ...fields, id: randomBytes(6).toString("hex"), createdAt, expiresAt };
  const secret = `mrt_${randomBytes(32).toString("base64url")}`;
  await context.store.accounts.addToken(token, hashOf(secret));
  const event = { session: "sign_in", script: "create_token", link: "create_link" }[token.kind];
  await audit(context, event, { username: token.username, id: token.id });
  return { token, secret };
}

/** Whose secret it is. A link's is good only for `redeemLink`. */
export async function tokenHolder(
  { store, clock }: Context,
  secret: string,
): Promise<(TokenRecord & User) | undefined> {
  const token = await store.accounts.token(hashOf(secret), clock.now());
  return token?.kind === "link" ? undefined : token;
}

export async function redeemLink({ store, clock }: Context, secret: string): Promise<User | undefined> {
  const token = await store.accounts.token(hashOf(secret), clock.now());
  if (token?.kind !== "link" || !(await store.accounts.removeToken(token.id))) return undefined;
  return { username: token.username, role: token.role };
}

export async function revokeToken(context: Context, id: string): Promise<void> {
  if (!(await context.store.accounts.removeToken(id))) {
    // Not quoted, since people paste the secret here.
    throw new UserError('No token has that id. "millrace tokens list" shows the ids.', "not_found");
  }
  await audit(context, "revoke_token", { id });
}

/** The secret is in the fragment, which browsers send to no server or proxy. With no name, for the first user. */
export async function signInLink(context: Context, baseUrl: string, username?: string): Promise<string> {
  if (username === undefined) {
    const user = { username: FIRST_USER, role: "Admin", passwordHash: null, createdAt: context.clock.now() } as const;
    if (await context.store.accounts.addUser(user)) {
      await audit(context, "create_user", { username: user.username, role: user.role });
    }
  }
  const fields = { username: username ?? FIRST_USER, kind: "link", name: null, lifetimeMs: LINK_LIFETIME_MS } as const;
  return `${baseUrl}/sign-in#token=${(await issueToken(context, fields)).secret}`;
}

/** True until someone has set a password or made an Admin of their own, except while anyone is signed in. */
export async function nobodyCanSignIn({ store, clock }: Context): Promise<boolean> {
  const users = await store.accounts.users();
  if (
    users.some(
      ({ username, role, passwordHash }) => passwordHash !== null || (role === "Admin" && username !== FIRST_USER),
    )
  )
    return false;
  return !(await store.accounts.tokens(clock.now())).some(({ kind }) => kind === "session");
}
