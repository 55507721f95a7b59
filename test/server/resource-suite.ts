import { expect, test } from "vitest";
import { eventually, type Project } from "../support/project.ts";
import type { Client } from "../support/web-server.ts";

/** All but DAGs and their runs. It follows `runSuite`. */
export function resourceSuite(tour: { api: Client; project: Project }): void {
  const call = (request: string, body?: unknown) => tour.api.ok(request.replace(" ", " /api/v2"), body);
  const refusal = (request: string, body?: unknown) => tour.api.refusal(request.replace(" ", " /api/v2"), body);

  test("backfills", async () => {
    await call("PATCH /dags/orders", { is_paused: true });
    const body = { dag_id: "orders", from_date: "2020-01-04T00:00:00Z", to_date: "2020-01-06T00:00:00Z" };
    expect((await call("POST /backfills/dry_run", body)).backfills).toEqual([
      { logical_date: "2020-01-04T00:00:00+00:00" },
      { logical_date: "2020-01-06T00:00:00+00:00" },
    ]);
    const { id } = await call("POST /backfills", body);
    expect(await refusal("POST /backfills", body)).toMatch(/^409/);
    expect(await call(`PUT /backfills/${id}/pause`)).toMatchObject({ is_paused: true, max_active_runs: 10 });
    expect(await call(`PUT /backfills/${id}/unpause`)).toMatchObject({ is_paused: false, completed_at: null });
    await call(`PUT /backfills/${id}/cancel`);
    expect(await call(`GET /backfills/${id}`)).toMatchObject({ completed_at: expect.any(String) });
    expect(await call("GET /backfills?dag_id=orders")).toMatchObject({ total_entries: 1 });
  });

  test("assets and their events", async () => {
    const [asset] = (await call("GET /assets?dag_ids=report")).assets;
    expect(await call(`GET /assets/${asset.id}`)).toMatchObject({
      name: "orders",
      producing_tasks: [{ task_id: "after.publish" }],
    });
    const posted = await call("POST /assets/events", { asset_id: asset.id, extra: { rows: 3 } });
    const [run] = await eventually(async () => {
      const [latest] = (await call(`GET /assets/events?asset_id=${asset.id}&order_by=-timestamp&source_map_index=`))
        .asset_events;
      return latest.id === posted.id && latest.created_dagruns.length > 0 && latest.created_dagruns;
    });
    const causes = await call(`GET /dags/report/dagRuns/${encodeURIComponent(run.run_id)}/upstreamAssetEvents`);
    expect(causes.asset_events.at(-1)).toMatchObject({ id: posted.id, extra: { rows: 3 } });
    expect(await call("GET /assets/events?source_run_id=night&source_map_index=-1")).toMatchObject({
      total_entries: 1,
    });
    expect(await call("GET /assets/events?source_run_id=nigh")).toMatchObject({ total_entries: 0 });
    expect(await call(`POST /assets/${asset.id}/materialize`)).toMatchObject({ dag_id: "orders" });
  });

  test("pools", async () => {
    const pool = { name: "db/main", slots: 2, description: "The warehouse" };
    expect(await call("POST /pools", pool)).toMatchObject({ ...pool, open_slots: 2 });
    expect(await refusal("POST /pools", pool)).toMatch(/^409/);
    expect(await call("PATCH /pools/db%2Fmain?update_mask=slots", { slots: 5, description: null })).toMatchObject({
      ...pool,
      slots: 5,
    });
    expect(await call("GET /pools/db/main")).toMatchObject({ slots: 5 });
    await call("PATCH /pools", { actions: [{ action: "create", entities: [{ name: "b", slots: 1 }] }] });
    await call("DELETE /pools/db%2Fmain");
    expect(await call("GET /pools/b")).toMatchObject({ slots: 1 });
    expect((await call("GET /pools")).pools).toMatchObject([{ name: "b" }, { name: "default_pool" }]);
    expect(await refusal("DELETE /pools/default_pool")).toMatch(/^400/);
  });

  test("a variable's secrets are not shown, and survive being sent back", async () => {
    expect(await call("POST /variables", { key: "api_key", value: "k-123456" })).toMatchObject({ value: "***" });
    await call("POST /variables", { key: "settings", value: { host: "a", auth: { password: "p-123456" } } });
    const { value } = await call("GET /variables/settings");
    expect(value).toBe('{"host":"a","auth":{"password":"***"}}');
    await call("PATCH /variables/settings", { key: "settings", value: value.replace('"a"', '"b"') });
    await call("PATCH /variables/api_key", { key: "api_key", value: "***", description: "For the shop" });
    expect(JSON.parse((await tour.project.ok("variables export -")).stdout)).toMatchObject({
      api_key: { value: "k-123456", description: "For the shop" },
      settings: expect.toSatisfy((stored) => /"b.*p-123456/.test(JSON.stringify(stored))),
    });
    expect(await refusal("POST /variables", { key: "api_key", value: "" })).toMatch(/^409/);
    expect(await refusal("POST /variables", { key: "x" })).toMatch(/^422 body.value/);
    const run = await call("POST /dags/stuck/dagRuns", { conf: { url: "https://shop/?k=k-123456" } });
    expect(run.conf).toEqual({ url: "https://shop/?k=***" });
  });

  test("a bulk action that is refused changes nothing, and the others go ahead", async () => {
    const entities = ["api_key", "fresh"].map((key) => ({ key, value: "1" }));
    const actions = [
      { action: "create", entities },
      {
        action: "update",
        entities: [
          { key: "settings", value: 2 },
          { key: "absent", value: 2 },
        ],
        action_on_non_existence: "skip",
      },
      { action: "delete", entities: ["api_key"] },
    ];
    expect(await call("PATCH /variables", { actions })).toMatchObject({
      create: { success: [], errors: [{ status_code: 409 }] },
      update: { success: ["settings"] },
      delete: { success: ["api_key"] },
    });
    expect((await call("GET /variables")).variables).toMatchObject([{ key: "settings", value: "2" }]);
    await call("DELETE /variables/settings");
  });

  test("a connection's secrets are not shown, and survive being sent back", async () => {
    const extra = JSON.stringify({ sslmode: "require", private_key: "pk-123456" });
    const shown = await call("POST /connections", {
      connection_id: "db",
      conn_type: "postgres",
      password: "pw-123456",
      extra,
    });
    expect(shown).toMatchObject({ password: "***", extra: '{"sslmode":"require","private_key":"***"}' });
    await call("PATCH /connections/db", { ...shown, host: "db2" });
    await call("PATCH /connections", {
      actions: [{ action: "update", entities: [{ connection_id: "db", conn_type: "postgres", port: 5 }] }],
    });
    expect(await call("GET /connections/db")).toEqual({ ...shown, host: "db2", port: 5 });
    expect(JSON.parse((await tour.project.ok("connections export -")).stdout).db).toMatchObject({
      password: "pw-123456",
      extra,
    });
    expect(await refusal("PATCH /connections/db", { extra: "{pk-123456" })).toMatch(/^400 .*not valid JSON/);
    expect(await call("GET /connections")).toMatchObject({ total_entries: 1 });
    await call("DELETE /connections/db");
  });

  test("the audit log says who did what", async () => {
    const { event_logs } = await call("GET /eventLogs?run_id=night&order_by=when&excluded_events=nothing");
    expect(event_logs.map(({ event, owner }: any) => `${owner} ${event}`)).toEqual([
      "owner trigger",
      "owner note",
      "owner clear",
    ]);
    expect(await call(`GET /eventLogs/${event_logs[1].event_log_id}`)).toMatchObject({ extra: '{"note":"by hand"}' });
    await call("GET /eventLogs?limit=1000");
  });

  test("health and version", async () => {
    expect(await call("GET /monitor/health")).toMatchObject({
      metadatabase: { status: "healthy" },
      scheduler: { status: "healthy" },
    });
    expect((await call("GET /version")).version).toMatch(/^\d+\./);
  });

  test("no reply has held a secret", () => {
    const replies = tour.api.replies.filter(({ path }) => !path.includes("/logs/"));
    expect(JSON.stringify(replies.map(({ body }) => body))).not.toMatch(
      /k-123456|p-123456|pw-123456|t0ps3cret|hunter22/,
    );
  });
}
