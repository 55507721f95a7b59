import type { ComponentType } from "react";
import { AssetsPage } from "../admin/assets.tsx";
import { AuditPage } from "../admin/audit.tsx";
import { BackfillsPage } from "../admin/backfills.tsx";
import { ConnectionsPage } from "../admin/connections.tsx";
import { PoolsPage } from "../admin/pools.tsx";
import { UsersPage } from "../admin/users.tsx";
import { VariablesPage } from "../admin/variables.tsx";
import { WorkersPage } from "../admin/workers.tsx";
import type { Role } from "../api/types.ts";
import { HomePage } from "../home/home-page.tsx";

/** The top bar's pages, in its order. */
export const PAGES: { path: string; name: string; role: Role; View: ComponentType }[] = [
  { path: "", name: "DAGs", role: "Viewer", View: HomePage },
  { path: "assets", name: "Assets", role: "Viewer", View: AssetsPage },
  { path: "backfills", name: "Backfills", role: "Viewer", View: BackfillsPage },
  { path: "pools", name: "Pools", role: "Viewer", View: PoolsPage },
  { path: "workers", name: "Workers", role: "Viewer", View: WorkersPage },
  { path: "variables", name: "Variables", role: "Op", View: VariablesPage },
  { path: "connections", name: "Connections", role: "Op", View: ConnectionsPage },
  { path: "audit", name: "Audit log", role: "Viewer", View: AuditPage },
  { path: "users", name: "Users", role: "Admin", View: UsersPage },
];
