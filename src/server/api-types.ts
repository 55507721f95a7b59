/**
 * All that the web UI knows of the server. Types only.
 *
 * Paths are relative to the page's `<base href>`, which carries any proxy prefix: fetch `ui/home`, not `/ui/home`.
 * Encode each path parameter with `encodeURIComponent`, and repeat a query parameter to give a list.
 * The session is a cookie, so nothing needs a header but `Content-Type: application/json` for a body.
 * `/ui` speaks the model's own records, with times in milliseconds; `/api/v2` speaks Airflow's.
 * A Viewer may read and preview, an Op may change things and see variables and connections, an Admin may manage users.
 */
import type { z } from "zod";
import type { Role, TokenRecord, User } from "../model/accounts.ts";
import type { ClearRequest, MarkRequest, Plan } from "../model/commands.ts";
import type { ReprocessBehavior } from "../model/records.ts";
import type { WorkerView } from "../model/remote.ts";
import type { RunRecord, RunType } from "../model/runs.ts";
import type { JsonObject } from "../model/spec.ts";
import type { RunState, TaskState } from "../model/states.ts";
import type * as views from "../model/views.ts";
import type * as resources from "./schemas/resources.ts";

export type { Role, TokenRecord, User } from "../model/accounts.ts";
export type { Plan } from "../model/commands.ts";
export type { WorkerView } from "../model/remote.ts";
export type { RunRecord, RunType, TryRecord } from "../model/runs.ts";
export type { DagSpec, JsonObject, LoadProblem, PolicySpec, TaskSpec } from "../model/spec.ts";
export type { RunState, TaskState } from "../model/states.ts";
export type * from "../model/views.ts";

/** The body of every 4xx and 5xx reply. A list is for status 422. On 401, show the sign-in page. */
export interface ErrorBody {
  detail: string | { loc: (string | number)[]; msg: string; type: string }[];
}

export interface Session {
  /** Null when nobody is signed in. */
  user: User | null;
  version: string;
}

export type Pool = z.infer<typeof resources.poolReply>;
export type Variable = z.infer<typeof resources.variableReply>;
export type Connection = z.infer<typeof resources.connectionReply>;
export type Asset = z.infer<typeof resources.assetReply>;
export type AssetEvent = z.infer<typeof resources.assetEventReply>;
export type EventLog = z.infer<typeof resources.eventLogReply>;

/** A date as people type it. One without an offset is in the DAG's zone, and a bare date names that whole day. */
type DateText = string;

export interface BackfillForm {
  from: DateText;
  to: DateText;
  reprocess?: ReprocessBehavior;
  backwards?: boolean;
  maxActiveRuns?: number;
  conf?: JsonObject;
}

type Paging = { limit?: number; offset?: number };
/** `limit` is 50 unless given, and at most 1,000. A `-` before a field sorts downwards. A pattern is a substring. */
type Listing = Paging & { order_by?: string };
type Collection<Name extends string, Item> = Record<Name, Item[]> & { total_entries: number };
type Cell = { map_index?: number };

/** Each key is a method and a path. A `reply` of null is status 204. */
export interface Endpoints {
  /** Never 401. */
  "GET /ui/session": { reply: Session };
  /**
   * Signs in and sets the cookie: 401 when wrong, 429 after too many failures. A one-time link is the page
   * `/sign-in#token=...`, which posts that token here as `link` and drops it from the address.
   */
  "POST /ui/session": { body: { username: string; password: string } | { link: string }; reply: Session };
  /** Signs out. */
  "DELETE /ui/session": { reply: null };

  /** Server-sent events, for `EventSource`. Each message's data is a notice as JSON, at most one in 100 ms. */
  "GET /ui/events": { reply: views.ChangeNotice };

  "GET /ui/home": { reply: views.Home };
  "GET /ui/workers": { reply: WorkerView[] };
  /** The newest version, unless one is named (a run has its `version`). */
  "GET /ui/dags/{dag_id}": { query: { version?: string }; reply: views.DagStructure };
  "GET /ui/dags/{dag_id}/code": { query: { version?: string }; reply: views.VersionCode };
  /**
   * A window of runs, counted from the newest: `limit` is 50 unless given, and at most 400. Fetch the columns in view
   * first. `key` fetches just the runs that a notice named, and `to` leaves out later logical dates.
   */
  "GET /ui/dags/{dag_id}/grid": {
    query: Paging & { key?: number[]; state?: RunState[]; run_type?: RunType[]; to?: number; unfold?: string[] };
    reply: views.Grid;
  };
  /** Durations and check values, oldest first, in the latest `limit` runs (100 unless given, at most 1,000). */
  "GET /ui/dags/{dag_id}/tasks/{task_id}/history": { query: { limit?: number }; reply: views.TaskPoint[] };

  /** `offset` is the run's place in the grid, with no filter. */
  "GET /ui/dags/{dag_id}/runs/{run_id}": { reply: { run: RunRecord; offset: number } };
  /** For the graph, the Gantt chart and a mapped task's list. `limit` is 1,000 unless given, and at most 10,000. */
  "GET /ui/dags/{dag_id}/runs/{run_id}/instances": {
    query: Paging & { task_id?: string; state?: TaskState[] };
    reply: views.RunInstances;
  };
  "GET /ui/dags/{dag_id}/why": { query: { date?: string }; reply: views.Why };
  "GET /ui/dags/{dag_id}/runs/{run_id}/why": { query: Cell & { task_id?: string }; reply: views.Why };
  "GET /ui/dags/{dag_id}/runs/{run_id}/tasks/{task_id}": { query: Cell; reply: views.CellDetails };
  /** About 1 MiB from `cursor` on (0 for the start), with its ANSI codes. Notices do not cover logs: poll while `live`. */
  "GET /ui/dags/{dag_id}/runs/{run_id}/tasks/{task_id}/logs/{try_number}": {
    query: Cell & { cursor?: number };
    reply: views.LogPage;
  };
  /** The whole log as a file, for a plain link. */
  "GET /ui/dags/{dag_id}/runs/{run_id}/tasks/{task_id}/logs/{try_number}/download": { query: Cell; reply: string };
  /** What a callback printed. */
  "GET /ui/dags/{dag_id}/runs/{run_id}/callbacks/{callback_id}/log": {
    query: { cursor?: number };
    reply: views.LogPage;
  };

  /** With no date, a side run on the latest complete interval. 400 when `conf` does not fit, 409 when the run exists. */
  "POST /ui/dags/{dag_id}/trigger": {
    body: { date?: DateText; runId?: string; conf?: JsonObject };
    reply: { runId: string };
  };
  /** Leave out `tasks` for whole runs. Nothing is on by default, `downstream` included. */
  "POST /ui/dags/{dag_id}/clear/preview": { body: Omit<ClearRequest, "dagId">; reply: Plan };
  "POST /ui/dags/{dag_id}/clear": { body: Omit<ClearRequest, "dagId">; reply: Plan };
  "POST /ui/dags/{dag_id}/mark/preview": { body: Omit<MarkRequest, "dagId">; reply: Plan };
  "POST /ui/dags/{dag_id}/mark": { body: Omit<MarkRequest, "dagId">; reply: Plan };
  "POST /ui/dags/{dag_id}/backfills/preview": { body: BackfillForm; reply: views.BackfillPreview };
  "POST /ui/dags/{dag_id}/backfills": { body: BackfillForm; reply: { id: number } };
  /** The latest 100, newest first. */
  "GET /ui/backfills": { query: { dag_id?: string }; reply: views.BackfillProgress[] };

  /** For an Admin, as are the four below. */
  "GET /ui/users": { reply: (User & { createdAt: number })[] };
  "POST /ui/users": { body: { username: string; password: string; role: Role }; reply: User };
  "DELETE /ui/users/{username}": { reply: null };
  "GET /ui/tokens": { reply: TokenRecord[] };
  "DELETE /ui/tokens/{token_id}": { reply: null };

  "PATCH /api/v2/dags/{dag_id}": { body: { is_paused: boolean }; reply: { is_paused: boolean } };
  "DELETE /api/v2/dags/{dag_id}": { reply: null };
  /** Marks a whole run. */
  "PATCH /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}": {
    body: { state: "success" | "failed" };
    reply: { state: RunState };
  };
  "DELETE /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}": { reply: null };
  "PUT /api/v2/backfills/{backfill_id}/pause": { reply: { id: number } };
  "PUT /api/v2/backfills/{backfill_id}/unpause": { reply: { id: number } };
  "PUT /api/v2/backfills/{backfill_id}/cancel": { reply: { id: number } };

  "GET /api/v2/pools": { query: Listing & { pool_name_pattern?: string }; reply: Collection<"pools", Pool> };
  "POST /api/v2/pools": { body: { name: string; slots: number; description?: string | null }; reply: Pool };
  "PATCH /api/v2/pools/{pool_name}": { body: { slots?: number; description?: string | null }; reply: Pool };
  "DELETE /api/v2/pools/{pool_name}": { reply: null };

  "GET /api/v2/variables": {
    query: Listing & { variable_key_pattern?: string };
    reply: Collection<"variables", Variable>;
  };
  "POST /api/v2/variables": { body: { key: string; value: string; description?: string | null }; reply: Variable };
  /** Here and in a connection, a `***` that is sent back keeps the secret that it stands for. */
  "PATCH /api/v2/variables/{variable_key}": {
    body: { key: string; value: string; description?: string | null };
    reply: Variable;
  };
  "DELETE /api/v2/variables/{variable_key}": { reply: null };

  "GET /api/v2/connections": {
    query: Listing & { connection_id_pattern?: string };
    reply: Collection<"connections", Connection>;
  };
  "POST /api/v2/connections": { body: Partial<Connection>; reply: Connection };
  "PATCH /api/v2/connections/{connection_id}": { body: Partial<Connection>; reply: Connection };
  "DELETE /api/v2/connections/{connection_id}": { reply: null };

  "GET /api/v2/assets": { query: Listing & { name_pattern?: string }; reply: Collection<"assets", Asset> };
  /** `order_by=-timestamp` for the newest first. */
  "GET /api/v2/assets/events": {
    query: Listing & { asset_id?: number };
    reply: Collection<"asset_events", AssetEvent>;
  };
  "POST /api/v2/assets/events": { body: { asset_id: number; extra?: JsonObject }; reply: AssetEvent };

  /** The audit log. `order_by=-when` for the newest first. */
  "GET /api/v2/eventLogs": {
    query: Listing & { dag_id?: string; run_id?: string; owner_pattern?: string; event_pattern?: string };
    reply: Collection<"event_logs", EventLog>;
  };
}
