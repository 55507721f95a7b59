import { Variable as VariableIcon } from "lucide-react";
import type { ReactNode } from "react";
import { onTopic, useApi } from "../api/hooks.ts";
import { request } from "../api/request.ts";
import type { Variable } from "../api/types.ts";
import { CodeField, QuerySearch, TextField } from "../parts/controls.tsx";
import { textOf } from "../parts/dialog.tsx";
import { useAddress } from "../parts/router.tsx";
import { usePaging } from "../parts/table.tsx";
import { Named, RecordsPage } from "./records.tsx";

const MOST_SHOWN = 200;

function variableOf(form: FormData, old?: Variable): Omit<Variable, "is_encrypted"> {
  const typed = textOf(form, "value");
  // A text area turns CRLF into LF, which must not change a value that nobody touched.
  const value = old?.value.replace(/\r\n?/g, "\n") === typed ? old.value : typed;
  return { key: old?.key ?? textOf(form, "key").trim(), value, description: textOf(form, "description") || null };
}

export function VariablesPage(): ReactNode {
  const pattern = useAddress().query.get("q") ?? undefined;
  const query = useApi(
    "GET /api/v2/variables",
    { query: { ...usePaging(), variable_key_pattern: pattern } },
    { changed: onTopic("audit"), keep: true },
  );
  return (
    <RecordsPage
      noun="variable"
      title="Variables"
      about="Values that tasks read when they run. Secret ones show as ***."
      icon={VariableIcon}
      search={<QuerySearch label="Search variables" />}
      query={query}
      rowsOf={({ variables }) => variables}
      totalOf={({ total_entries }) => total_entries}
      nameOf={({ key }) => key}
      columns={[
        { name: "Key", cell: ({ key, description }) => <Named name={key} description={description} /> },
        {
          name: "Value",
          cell: ({ value }) => <code>{value.length > MOST_SHOWN ? `${value.slice(0, MOST_SHOWN)}…` : value}</code>,
        },
      ]}
      fields={(variable) => (
        <>
          {!variable && (
            <TextField
              label="Key"
              name="key"
              required
              hint="A key with a word such as password, secret or token makes its value secret."
            />
          )}
          <CodeField
            label="Value"
            name="value"
            rows={4}
            defaultValue={variable?.value}
            hint={variable?.value.includes("***") && "Leave *** as it is to keep the secret."}
          />
          <TextField label="Description" name="description" defaultValue={variable?.description ?? ""} />
        </>
      )}
      add={(form) => request("POST /api/v2/variables", { body: variableOf(form) })}
      edit={(form, old) =>
        request("PATCH /api/v2/variables/{variable_key}", { variable_key: old.key, body: variableOf(form, old) })
      }
      remove={({ key }) => request("DELETE /api/v2/variables/{variable_key}", { variable_key: key })}
      consequence="Tasks that read this variable will no longer find it."
    />
  );
}
