import { Users } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ROLES } from "../../src/model/accounts.ts";
import { onTopic, useApi, useSession } from "../api/hooks.ts";
import { request } from "../api/request.ts";
import type { Role, TokenRecord } from "../api/types.ts";
import { SelectField, TextField } from "../parts/controls.tsx";
import { FormDialog, textOf } from "../parts/dialog.tsx";
import { Loaded } from "../parts/feedback.tsx";
import { Table } from "../parts/table.tsx";
import { Ago } from "../parts/time.tsx";
import { RecordsPage } from "./records.tsx";

const KINDS = { session: "Session", script: "Script token", link: "Sign-in link" };

export function UsersPage(): ReactNode {
  const me = useSession().data?.user?.username;
  return (
    <RecordsPage
      noun="user"
      title="Users"
      about="A Viewer reads. An Op also acts, and sees variables and connections. An Admin also manages users."
      icon={Users}
      query={useApi("GET /ui/users", {}, { changed: onTopic("audit") })}
      rowsOf={(users) => users}
      nameOf={({ username }) => username}
      columns={[
        { name: "User", cell: ({ username }) => <span className="name">{username}</span> },
        { name: "Role", cell: ({ role }) => <span className="tag">{role}</span> },
        { name: "Created", kind: "minor", cell: ({ createdAt }) => <Ago at={createdAt} /> },
      ]}
      fields={() => (
        <>
          <TextField label="Username" name="username" required />
          <TextField label="Password" name="password" type="password" autoComplete="new-password" required />
          <SelectField label="Role" name="role">
            {ROLES.map((role) => (
              <option key={role}>{role}</option>
            ))}
          </SelectField>
        </>
      )}
      add={(form) =>
        request("POST /ui/users", {
          body: {
            username: textOf(form, "username").trim(),
            password: textOf(form, "password"),
            role: textOf(form, "role") as Role,
          },
        })
      }
      remove={({ username }) => request("DELETE /ui/users/{username}", { username })}
      removable={({ username }) => username !== me}
      consequence="The user is signed out everywhere, and scripts that use their tokens stop working."
    >
      <Tokens />
    </RecordsPage>
  );
}

function Tokens(): ReactNode {
  const [revoking, setRevoking] = useState<TokenRecord>();
  return (
    <>
      <h2>Sessions and tokens</h2>
      <div className="card">
        <Loaded query={useApi("GET /ui/tokens", {}, { changed: onTopic("audit") })}>
          {(tokens) => (
            <Table
              label="Sessions and tokens"
              rows={tokens}
              keyOf={({ id }) => id}
              columns={[
                { name: "User", cell: ({ username }) => <span className="name">{username}</span> },
                { name: "Kind", cell: ({ kind, name }) => (name ? `${KINDS[kind]}: ${name}` : KINDS[kind]) },
                { name: "Created", kind: "minor", cell: ({ createdAt }) => <Ago at={createdAt} /> },
                {
                  name: "Expires",
                  kind: "minor",
                  cell: ({ expiresAt }) => (expiresAt === null ? "never" : <Ago at={expiresAt} />),
                },
                {
                  name: "Actions",
                  kind: "actions",
                  cell: (token) => (
                    <button type="button" className="button quiet" onClick={() => setRevoking(token)}>
                      Revoke
                    </button>
                  ),
                },
              ]}
            />
          )}
        </Loaded>
      </div>
      {revoking && (
        <FormDialog
          title={`Revoke this ${KINDS[revoking.kind].toLowerCase()} of ${revoking.username}?`}
          verb="Revoke"
          danger
          onSubmit={() => request("DELETE /ui/tokens/{token_id}", { token_id: revoking.id })}
          onClose={() => setRevoking(undefined)}
        >
          <p>It stops working at once.</p>
        </FormDialog>
      )}
    </>
  );
}
