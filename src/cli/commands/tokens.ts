import { positiveDuration } from "../../app/setting-values.ts";
import { issueToken, revokeToken } from "../../operations/tokens.ts";
import { command } from "../command.ts";
import { option, output, required } from "../options.ts";
import { printRows, timeField } from "../rows.ts";
import { note, print } from "../terminal.ts";

export const commands = [
  command(
    "tokens create",
    {
      summary: "Print a new token for the HTTP API",
      details: 'It has its user\'s role. Send it as "Authorization: Bearer TOKEN". It is shown only this once.',
      examples: ["tokens create --username deploy --name ci --expires-in 90d"],
      options: {
        username: required(option("-u, --username <name>", "The user that it acts as")),
        name: option("--name <name>", "What it is for, to know it by in the list"),
        expiresIn: option(
          "--expires-in <duration>",
          "How long it lasts; by default, until it is revoked",
          positiveDuration,
        ),
      },
    },
    async ({ username, name = null, expiresIn = null }, session) => {
      const context = await session.context({ dags: false });
      const { token, secret } = await issueToken(context, { username, kind: "script", name, lifetimeMs: expiresIn });
      print(secret);
      note(`Keep it now: it cannot be shown again. To end it: millrace tokens revoke ${token.id}`);
    },
  ),
  command(
    "tokens list",
    { summary: "List the tokens, sessions and links that are valid", examples: ["tokens list"], options: { output } },
    async ({ output }, session) => {
      const { store, clock } = await session.context({ dags: false });
      const rows = (await store.accounts.tokens(clock.now())).map(
        ({ id, kind, username, name, createdAt, expiresAt }) => ({
          id,
          kind,
          username,
          name,
          created_at: timeField(createdAt),
          expires_at: timeField(expiresAt),
        }),
      );
      await printRows(output, rows);
    },
  ),
  command(
    "tokens revoke <id>",
    { summary: "End a token or a session at once", examples: ["tokens revoke 4f1c09aa72be"] },
    async ({ id }, session) => {
      await revokeToken(await session.context({ dags: false }), id);
      note(`Revoked the token ${id}.`);
    },
  ),
];
