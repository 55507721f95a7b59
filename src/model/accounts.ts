/** Each may do all that the one before it may. */
export const ROLES = ["Viewer", "Op", "Admin"] as const;
export type Role = (typeof ROLES)[number];

export function mayAct(role: Role, needed: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(needed);
}

export interface User {
  username: string;
  role: Role;
}

export interface UserRecord extends User {
  /** Null for a user who signs in only by link or token. */
  passwordHash: string | null;
  createdAt: number;
}

/** `session` comes from signing in, `script` from `tokens create`, and a `link` is traded once for a session. */
export type TokenKind = "session" | "script" | "link";

export interface TokenRecord {
  /** Public: it names the token in lists and when it is revoked. */
  id: string;
  kind: TokenKind;
  username: string;
  name: string | null;
  createdAt: number;
  expiresAt: number | null;
}

/** Tokens are known only by their hashes. */
export interface AccountStore {
  /** By name. */
  users(): Promise<UserRecord[]>;
  user(username: string): Promise<UserRecord | undefined>;
  /** False when the name is taken. */
  addUser(user: UserRecord): Promise<boolean>;
  updateUser(user: UserRecord): Promise<void>;
  /** With the user's tokens. */
  removeUser(username: string): Promise<void>;
  /** Also drops the tokens that had expired when this one was made. */
  addToken(token: TokenRecord, hash: string): Promise<void>;
  /** Those that have not expired, oldest first. */
  tokens(now: number): Promise<TokenRecord[]>;
  token(hash: string, now: number): Promise<(TokenRecord & User) | undefined>;
  /** False when there was none, so that of two who race for a link only one gets it. */
  removeToken(id: string): Promise<boolean>;
  removeTokensOf(username: string, kind: TokenKind): Promise<void>;
}
