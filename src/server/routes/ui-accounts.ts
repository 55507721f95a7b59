import { z } from "zod";
import { ROLES } from "../../model/accounts.ts";
import { UserError } from "../../model/errors.ts";
import { revokeToken } from "../../operations/tokens.ts";
import { createUser, deleteUser } from "../../operations/users.ts";
import { route } from "../route.ts";

const newUser = z.strictObject({ username: z.string(), password: z.string(), role: z.enum(ROLES) });

export const accountRoutes = [
  route("GET /ui/users", { role: "Admin", summary: "List users" }, async ({ context }) =>
    (await context.store.accounts.users()).map(({ username, role, createdAt }) => ({ username, role, createdAt })),
  ),
  route(
    "POST /ui/users",
    { role: "Admin", summary: "Create a user", status: 201, body: newUser },
    ({ context, body }) => createUser(context, body),
  ),
  route(
    "DELETE /ui/users/{username}",
    { role: "Admin", summary: "Delete a user", status: 204 },
    async ({ context, params }) => {
      if (params.username === context.actor)
        throw new UserError("You cannot delete yourself. Ask another Admin.", "conflict");
      await deleteUser(context, params.username);
      return null;
    },
  ),
  route("GET /ui/tokens", { role: "Admin", summary: "List tokens and sessions" }, ({ context }) =>
    context.store.accounts.tokens(context.clock.now()),
  ),
  route(
    "DELETE /ui/tokens/{token_id}",
    { role: "Admin", summary: "Revoke a token", status: 204 },
    async ({ context, params }) => {
      await revokeToken(context, params.token_id);
      return null;
    },
  ),
];
