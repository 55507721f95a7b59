import { ROLES, type Role, type User, type UserRecord } from "../model/accounts.ts";
import { UserError } from "../model/errors.ts";
import { didYouMean } from "../model/text/nearest-name.ts";
import { audit } from "./audit.ts";
import type { Context } from "./context.ts";
import { hashPassword, passwordMatches } from "./passwords.ts";

const USERNAME = /^[\w.@+-]{1,128}$/;

function parseRole(typed: string): Role {
  const role = ROLES.find((name) => name.toLowerCase() === typed.toLowerCase());
  if (role !== undefined) return role;
  throw new UserError(`There is no role ${JSON.stringify(typed)}. The roles are ${ROLES.join(", ")}.`);
}

export async function findUser({ store }: Context, username: string): Promise<UserRecord> {
  const user = await store.accounts.user(username);
  if (user !== undefined) return user;
  const known = (await store.accounts.users()).map((other) => other.username);
  const hint = didYouMean(username, known) || ' "millrace users list" shows those there are.';
  throw new UserError(`There is no user ${JSON.stringify(username)}.${hint}`, "not_found");
}

/** With a null password, the user can get in only by a link or a token. */
export async function createUser(
  context: Context,
  input: { username: string; role: string; password: string | null },
): Promise<User> {
  const { username } = input;
  if (!USERNAME.test(username) || /^\.+$/.test(username)) {
    throw new UserError(
      `${JSON.stringify(username)} cannot be a user's name. Use up to 128 letters, digits and characters from "_.@+-".`,
    );
  }
  const role = parseRole(input.role);
  const passwordHash = input.password === null ? null : await hashPassword(input.password);
  if (!(await context.store.accounts.addUser({ username, role, passwordHash, createdAt: context.clock.now() }))) {
    throw new UserError(
      `There is already a user "${username}". "millrace users reset-password" and "set-role" change one.`,
      "conflict",
    );
  }
  await audit(context, "create_user", { username, role });
  return { username, role };
}

/** Signs the user out everywhere. Tokens made for scripts stay. */
export async function setPassword(context: Context, username: string, password: string): Promise<void> {
  const passwordHash = await hashPassword(password);
  await context.store.accounts.updateUser({ ...(await findUser(context, username)), passwordHash });
  await context.store.accounts.removeTokensOf(username, "session");
  await context.store.accounts.removeTokensOf(username, "link");
  await audit(context, "set_password", { username });
}

export async function setRole(context: Context, username: string, typedRole: string): Promise<Role> {
  const role = parseRole(typedRole);
  await context.store.accounts.updateUser({ ...(await findUser(context, username)), role });
  await audit(context, "set_role", { username, role });
  return role;
}

export async function deleteUser(context: Context, username: string): Promise<void> {
  await findUser(context, username);
  await context.store.accounts.removeUser(username);
  await audit(context, "delete_user", { username });
}

export async function userWithPassword(
  { store }: Context,
  username: string,
  password: string,
): Promise<User | undefined> {
  const user = USERNAME.test(username) ? await store.accounts.user(username) : undefined;
  const matches = await passwordMatches(password, user?.passwordHash ?? null);
  return matches && user ? { username, role: user.role } : undefined;
}
