import { readdir, readFile } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import type { Context, Handler } from "hono";
import { getMimeType } from "hono/utils/mime";
import { HttpError } from "./http-error.ts";

/** Where a wrong path gets an error, and not the UI's page. */
const NOT_PAGES = /^\/(api|ui|auth)\/|^\/assets\/.+\.(js|css|map)$/;

export function acceptsGzip(http: Context): boolean {
  return /\bgzip\b(?!;\s*q=0(?!\.0*[1-9]))/.test(http.req.header("accept-encoding") ?? "");
}

async function listFiles(folder: string): Promise<Set<string>> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true }).catch(() => []);
  return new Set(
    entries
      .filter((entry) => entry.isFile())
      .map((entry) => `/${relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, "/")}`),
  );
}

/** Serves the built UI. A request only picks from the folder's listing, so no path of its making reaches the disk. */
export function webFiles(folder: string, prefix: string): Handler {
  let listing: Set<string> | undefined;
  return async (http) => {
    const { path } = http.req;
    listing ??= await listFiles(folder);
    if (path !== "/index.html" && listing.has(path)) {
      const zipped = listing.has(`${path}.gz`) && acceptsGzip(http);
      return http.body(await readFile(join(folder, zipped ? `${path}.gz` : path)), 200, {
        "content-type": getMimeType(path) ?? "application/octet-stream",
        "cache-control": path.startsWith("/assets/") ? "public, max-age=31536000, immutable" : "no-cache",
        vary: "accept-encoding",
        ...(zipped && { "content-encoding": "gzip" }),
      });
    }
    if (NOT_PAGES.test(path)) return http.notFound();
    if (!listing.has("/index.html")) throw new HttpError(404, 'The web UI is not built. Run "npm run build".');
    const page = await readFile(join(folder, "index.html"), "utf8");
    // A URL's path has its quotes and angle brackets escaped already.
    return http.html(page.replace("<head>", () => `<head><base href="${prefix}/">`));
  };
}
