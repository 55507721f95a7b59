import { z } from "zod";
import { UserError } from "../../model/errors.ts";
import { isoTime } from "../../model/runs.ts";
import type { VersionListing } from "../../model/search.ts";
import type { Context } from "../../operations/context.ts";
import { describeProblem, findDag } from "../../operations/dags.ts";
import { codeOf } from "../../operations/overview.ts";
import { matches, pageOf, paging, pattern } from "../listing.ts";
import { route } from "../route.ts";
import { importErrorReply, sourceReply, versionReply } from "../schemas/dags.ts";
import { collection, text } from "../schemas/fields.ts";
import { BUNDLE_NAME, numberOf, versionForm } from "./forms.ts";

const versionNumber = z.int().optional();
const versionFilter = z.object({
  ...paging("id"),
  version_number: versionNumber,
  bundle_name: text.optional(),
  bundle_version: text.optional(),
});

/** `~` stands for every DAG. */
export async function versionsOf(context: Context, dagId: string): Promise<VersionListing[]> {
  if (dagId === "~") return context.store.search.versions();
  await findDag(context, dagId);
  return context.store.search.versions([dagId]);
}

async function findVersion(context: Context, dagId: string, number: number | undefined): Promise<VersionListing> {
  const { record } = await findDag(context, dagId);
  const versions = await context.store.search.versions([dagId]);
  const version = versions.find((other) =>
    number === undefined ? other.id === record.version : other.number === number,
  );
  if (version !== undefined) return version;
  throw new UserError(
    `DAG "${dagId}" has no version ${number}. Its highest is ${versions.at(-1)?.number}.`,
    "not_found",
  );
}

/** One for each file, as in Airflow. */
async function importErrorForms({ store }: Context): Promise<z.output<typeof importErrorReply>[]> {
  const broken = await store.catalog.brokenFiles();
  return broken.map(({ path, loadedAt, problems }) => ({
    import_error_id: numberOf(path),
    timestamp: isoTime(loadedAt),
    filename: path,
    bundle_name: BUNDLE_NAME,
    stack_trace: problems.map(describeProblem).join("\n"),
  }));
}

export const codeRoutes = [
  route(
    "GET /api/v2/dags/{dag_id}/dagVersions",
    {
      role: "Viewer",
      summary: "List a DAG's versions",
      query: versionFilter,
      reply: collection("dag_versions", versionReply),
    },
    async ({ context, params, query }) => {
      const { version_number, bundle_name = BUNDLE_NAME, bundle_version } = query;
      const found = (await versionsOf(context, params.dag_id)).filter(
        ({ number }) => number === (version_number ?? number) && bundle_name === BUNDLE_NAME && !bundle_version,
      );
      const page = pageOf(found, query, { id: ({ createdAt }) => createdAt, version_number: ({ number }) => number });
      return { dag_versions: page.map(versionForm), total_entries: found.length };
    },
  ),
  route(
    "GET /api/v2/dags/{dag_id}/dagVersions/{version_number}",
    { role: "Viewer", summary: "Get a version", reply: versionReply },
    async ({ context, params }) => versionForm(await findVersion(context, params.dag_id, params.version_number)),
  ),
  route(
    "GET /api/v2/dagSources/{dag_id}",
    {
      role: "Viewer",
      summary: "Get a DAG's file",
      query: z.object({ version_number: versionNumber }),
      reply: sourceReply,
    },
    async ({ context, params: { dag_id }, query, http }) => {
      const { id, number } = await findVersion(context, dag_id, query.version_number);
      const { file, sources } = await codeOf(context, dag_id, id);
      const content = sources[file] ?? null;
      if (http.req.header("accept")?.startsWith("text/plain")) return http.text(content ?? "");
      return { content, dag_id, version_number: number, dag_display_name: dag_id };
    },
  ),
  route(
    "GET /api/v2/importErrors",
    {
      role: "Viewer",
      summary: "List files that do not load",
      query: z.object({ ...paging("id"), filename_pattern: pattern }),
      reply: collection("import_errors", importErrorReply),
    },
    async ({ context, query }) => {
      const found = (await importErrorForms(context)).filter(({ filename }) =>
        matches(filename, query.filename_pattern),
      );
      const page = pageOf(found, query, {
        id: ({ filename }) => filename,
        import_error_id: ({ import_error_id }) => import_error_id,
        timestamp: ({ timestamp }) => Date.parse(timestamp),
        filename: ({ filename }) => filename,
      });
      return { import_errors: page, total_entries: found.length };
    },
  ),
  route(
    "GET /api/v2/importErrors/{import_error_id}",
    { role: "Viewer", summary: "Get an import error", reply: importErrorReply },
    async ({ context, params }) => {
      const found = (await importErrorForms(context)).find((error) => error.import_error_id === params.import_error_id);
      if (found !== undefined) return found;
      throw new UserError(`There is no import error ${params.import_error_id}. Its file may load by now.`, "not_found");
    },
  ),
];
