import { Plug } from "lucide-react";
import type { ReactNode } from "react";
import { onTopic, useApi } from "../api/hooks.ts";
import { request } from "../api/request.ts";
import type { Connection } from "../api/types.ts";
import { CodeField, QuerySearch, TextField } from "../parts/controls.tsx";
import { textOf } from "../parts/dialog.tsx";
import { useAddress } from "../parts/router.tsx";
import { usePaging } from "../parts/table.tsx";
import { Nothing } from "../parts/time.tsx";
import { Named, RecordsPage } from "./records.tsx";

const COMMON_TYPES = ["postgres", "sqlite", "http", "slack", "smtp", "spark", "generic"];

function connectionOf(form: FormData, old?: Connection): Connection {
  const text = (name: string): string | null => textOf(form, name).trim() || null;
  return {
    connection_id: old?.connection_id ?? text("id") ?? "",
    conn_type: text("type") ?? "",
    description: text("description"),
    host: text("host"),
    port: text("port") === null ? null : Number(text("port")),
    schema: text("schema"),
    login: text("login"),
    password: textOf(form, "password") || null,
    extra: text("extra"),
  };
}

function fields(old: Connection | undefined): ReactNode {
  const kept = "Leave *** as it is to keep the secret.";
  return (
    <>
      <div className="field-row">
        {!old && <TextField label="Connection id" name="id" required />}
        <TextField label="Type" name="type" list="connection-types" required defaultValue={old?.conn_type} />
        <datalist id="connection-types">
          {COMMON_TYPES.map((type) => (
            <option key={type} value={type} />
          ))}
        </datalist>
      </div>
      <div className="field-row">
        <TextField label="Host" name="host" defaultValue={old?.host ?? ""} />
        <TextField label="Port" name="port" type="number" min={1} max={65_535} defaultValue={old?.port ?? ""} />
      </div>
      <div className="field-row">
        <TextField label="Login" name="login" defaultValue={old?.login ?? ""} />
        <TextField
          label="Password"
          name="password"
          type="password"
          autoComplete="new-password"
          onFocus={({ target }) => target.select()}
          defaultValue={old?.password ?? ""}
          hint={old?.password && "Leave it to keep it."}
        />
      </div>
      <TextField label="Schema" name="schema" defaultValue={old?.schema ?? ""} />
      <CodeField
        label="Extra"
        name="extra"
        placeholder="{}"
        defaultValue={old?.extra ?? ""}
        hint={old?.extra?.includes("***") ? kept : "A JSON object."}
      />
      <TextField label="Description" name="description" defaultValue={old?.description ?? ""} />
    </>
  );
}

export function ConnectionsPage(): ReactNode {
  const pattern = useAddress().query.get("q") ?? undefined;
  const query = useApi(
    "GET /api/v2/connections",
    { query: { ...usePaging(), connection_id_pattern: pattern } },
    { changed: onTopic("audit"), keep: true },
  );
  return (
    <RecordsPage
      noun="connection"
      title="Connections"
      about="Addresses and credentials of outside systems, encrypted at rest."
      icon={Plug}
      search={<QuerySearch label="Search connections" />}
      query={query}
      rowsOf={({ connections }) => connections}
      totalOf={({ total_entries }) => total_entries}
      nameOf={({ connection_id }) => connection_id}
      columns={[
        {
          name: "Connection",
          cell: ({ connection_id, description }) => <Named name={connection_id} description={description} />,
        },
        { name: "Type", cell: ({ conn_type }) => <span className="tag">{conn_type}</span> },
        {
          name: "Host",
          kind: "minor",
          cell: ({ host, port }) => (host ? <code>{port === null ? host : `${host}:${port}`}</code> : <Nothing />),
        },
        { name: "Login", kind: "minor", cell: ({ login }) => login ?? <Nothing /> },
      ]}
      fields={fields}
      add={(form) => request("POST /api/v2/connections", { body: connectionOf(form) })}
      edit={(form, old) =>
        request("PATCH /api/v2/connections/{connection_id}", {
          connection_id: old.connection_id,
          body: connectionOf(form, old),
        })
      }
      remove={({ connection_id }) => request("DELETE /api/v2/connections/{connection_id}", { connection_id })}
      consequence="Tasks and callbacks that use this connection will fail."
    />
  );
}
