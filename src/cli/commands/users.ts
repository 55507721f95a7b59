import { baseUrlOf } from "../../app/settings.ts";
import { ROLES } from "../../model/accounts.ts";
import { signInLink } from "../../operations/tokens.ts";
import { createUser, deleteUser, findUser, setPassword, setRole } from "../../operations/users.ts";
import { askPassword } from "../ask-password.ts";
import { command } from "../command.ts";
import { flag, option, output, required, settingFlag } from "../options.ts";
import { printRows, timeField } from "../rows.ts";
import { note, print } from "../terminal.ts";

const username = required(option("-u, --username <name>", "The user's name"));
const role = required(option("-r, --role <role>", ROLES.join(", ")));
const password = option(
  "-p, --password <password>",
  "Without it, the password is asked for, or read from standard input",
);

export const commands = [
  command(
    "users list",
    { summary: "List the users", examples: ["users list"], options: { output } },
    async ({ output }, session) => {
      const users = await (await session.context({ dags: false })).store.accounts.users();
      await printRows(
        output,
        users.map((user) => ({
          username: user.username,
          role: user.role,
          has_password: user.passwordHash !== null,
          created_at: timeField(user.createdAt),
        })),
      );
    },
  ),
  command(
    "users create",
    {
      summary: "Create a user",
      details:
        "A Viewer reads. An Op also changes things, and sees variables and connections. An Admin also manages users.",
      examples: [
        "users create --username oncall --role Op",
        "users create --username prometheus --role Viewer --tokens-only",
      ],
      options: {
        username,
        role,
        password,
        tokensOnly: flag("--tokens-only", "No password: for a script, which uses a token"),
      },
    },
    async ({ username, role, password, tokensOnly }, session) => {
      const secret = password ?? (tokensOnly ? null : await askPassword());
      const user = await createUser(await session.context({ dags: false }), { username, role, password: secret });
      note(`Created the user ${user.username}, with the role ${user.role}.`);
    },
  ),
  command(
    "users reset-password",
    {
      summary: "Set a user's password, and end their sessions",
      examples: ["users reset-password --username oncall"],
      options: { username, password },
    },
    async ({ username, password }, session) => {
      const context = await session.context({ dags: false });
      await findUser(context, username);
      await setPassword(context, username, password ?? (await askPassword()));
      note(`Set the password of ${username}, who is now signed out everywhere.`);
    },
  ),
  command(
    "users set-role",
    {
      summary: "Change a user's role",
      examples: ["users set-role --username oncall --role Admin"],
      options: { username, role },
    },
    async ({ username, role }, session) => {
      note(`${username} now has the role ${await setRole(await session.context({ dags: false }), username, role)}.`);
    },
  ),
  command(
    "users delete",
    {
      summary: "Delete a user, with their sessions and tokens",
      examples: ["users delete --username oncall"],
      options: { username },
    },
    async ({ username }, session) => {
      await deleteUser(await session.context({ dags: false }), username);
      note(`Deleted the user ${username}.`);
    },
  ),
  command(
    "users link",
    {
      summary: "Print a link that signs in once, within an hour",
      examples: ["users link", "users link --username oncall"],
      options: {
        username: option(
          "-u, --username <name>",
          'Who it signs in; by default the Admin "owner", who is created if need be',
        ),
        host: settingFlag("host"),
        port: settingFlag("port"),
      },
    },
    async ({ username }, session) =>
      print(await signInLink(await session.context({ dags: false }), baseUrlOf(session.settings), username)),
  ),
];
