import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Hono } from "hono/tiny";
import { expect, onTestFinished, test } from "vitest";
import { webFiles } from "./web-files.ts";

test("the page gets its prefix, assets are cached and zipped, and nothing outside the folder is served", async () => {
  const root = mkdtempSync(join(tmpdir(), "millrace-web-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, "web/assets"), { recursive: true });
  const files = {
    "web/index.html": "<head></head>",
    "web/assets/a.js": "plain",
    "web/assets/a.js.gz": "zipped",
    "beside.js": "private",
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
  const app = new Hono().get("*", webFiles(join(root, "web"), "/flow"));
  const text = async (path: string, headers = {}) => (await app.request(path, { headers })).text();

  for (const path of ["/", "/dags/a.b/runs/c", "/assets", "/..%2Fbeside.js"])
    expect(await text(path)).toBe('<head><base href="/flow/"></head>');
  expect(await text("/assets/a.js")).toBe("plain");
  expect(await text("/assets/a.js", { "accept-encoding": "br, gzip" })).toBe("zipped");
  expect((await app.request("/assets/a.js")).headers.get("cache-control")).toContain("immutable");
  expect((await app.request("/assets/old.js")).status).toBe(404);
});
