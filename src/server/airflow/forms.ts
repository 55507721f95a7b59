import { createHash } from "node:crypto";
import { isoTime } from "../../model/runs.ts";
import type { VersionListing } from "../../model/search.ts";
import type { Context } from "../../operations/context.ts";
import type { VersionReply } from "../schemas/dags.ts";

/** Airflow's name for its default source of DAGs. We have only that one. */
export const BUNDLE_NAME = "dags-folder";

export function maybeIso(time: number | null | undefined): string | null {
  return typeof time === "number" ? isoTime(time) : null;
}

export function secondsBetween({
  startDate,
  endDate,
}: {
  startDate: number | null;
  endDate: number | null;
}): number | null {
  return startDate === null || endDate === null ? null : (endDate - startDate) / 1000;
}

function digest(name: string): Buffer {
  return createHash("sha256").update(name).digest();
}

/** Where Airflow has a UUID and we have a name. */
export function uuidOf(name: string): string {
  return digest(name)
    .toString("hex")
    .replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");
}

/** Where Airflow has a row number and we have a name. */
export function numberOf(name: string): number {
  return digest(name).readUIntBE(0, 6);
}

export function versionForm({ id, dagId, number, createdAt }: VersionListing): VersionReply {
  return {
    id: uuidOf(id),
    version_number: number,
    dag_id: dagId,
    bundle_name: BUNDLE_NAME,
    bundle_version: null,
    created_at: isoTime(createdAt),
    dag_display_name: dagId,
    bundle_url: null,
  };
}

/** The versions that these runs or DAGs are on, by id. */
export async function versionForms(
  { store }: Context,
  users: { dagId: string; version: string }[],
): Promise<Map<string, VersionReply>> {
  const wanted = new Set(users.map(({ version }) => version));
  const versions = await store.search.versions([...new Set(users.map(({ dagId }) => dagId))]);
  return new Map(versions.filter(({ id }) => wanted.has(id)).map((version) => [version.id, versionForm(version)]));
}
