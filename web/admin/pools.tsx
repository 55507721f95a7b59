import { Layers } from "lucide-react";
import type { ReactNode } from "react";
import { DEFAULT_POOL } from "../../src/model/defaults.ts";
import { onAnything, useApi } from "../api/hooks.ts";
import { request } from "../api/request.ts";
import type { Pool } from "../api/types.ts";
import { TextField } from "../parts/controls.tsx";
import { textOf } from "../parts/dialog.tsx";
import { number } from "../parts/format.ts";
import { Load } from "../parts/page.tsx";
import { usePaging } from "../parts/table.tsx";
import { Named, RecordsPage } from "./records.tsx";

const settings = (form: FormData): Pick<Pool, "slots" | "description"> => ({
  slots: Number(textOf(form, "slots")),
  description: textOf(form, "description") || null,
});

export function PoolsPage(): ReactNode {
  const query = useApi("GET /api/v2/pools", { query: usePaging() }, { changed: onAnything, restMs: 500, keep: true });
  return (
    <RecordsPage
      noun="pool"
      title="Pools"
      about="A pool limits how many tasks use something at once."
      icon={Layers}
      query={query}
      rowsOf={({ pools }) => pools}
      totalOf={({ total_entries }) => total_entries}
      nameOf={({ name }) => name}
      columns={[
        { name: "Pool", cell: (pool) => <Named {...pool} /> },
        { name: "Slots in use", cell: (pool) => <Load used={pool.occupied_slots} of={pool.slots} /> },
        { name: "Running", kind: "minor", cell: (pool) => number(pool.running_slots) },
        { name: "Queued", kind: "minor", cell: (pool) => number(pool.queued_slots) },
        { name: "Waiting", kind: "minor", cell: (pool) => number(pool.scheduled_slots) },
      ]}
      fields={(pool) => (
        <>
          {!pool && <TextField label="Name" name="name" required />}
          <TextField
            label="Slots"
            name="slots"
            type="number"
            min={-1}
            required
            defaultValue={pool?.slots}
            hint="0 holds every task, and -1 sets no limit."
          />
          <TextField label="Description" name="description" defaultValue={pool?.description ?? ""} />
        </>
      )}
      add={(form) => request("POST /api/v2/pools", { body: { name: textOf(form, "name").trim(), ...settings(form) } })}
      edit={(form, { name }) => request("PATCH /api/v2/pools/{pool_name}", { pool_name: name, body: settings(form) })}
      remove={({ name }) => request("DELETE /api/v2/pools/{pool_name}", { pool_name: name })}
      removable={({ name }) => name !== DEFAULT_POOL}
      consequence="Tasks that name this pool will wait until it exists again."
    />
  );
}
