import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ROUTES } from "../../src/server/routes/all.ts";
import { freePort } from "../support/postgres.ts";
import { createProject, Project } from "../support/project.ts";
import { Client, cookieOf, serve } from "../support/web-server.ts";

const password = "correct horse";
const FILES = { "dags/.keep": "" };

/** `fetch` sets the Host header itself, and the length of a body. */
function statusOf(url: string, headers: Record<string, string>, chunks: string[] = []): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    const sent = request(url, { headers, method: chunks.length > 0 ? "POST" : "GET" }, (reply) =>
      resolve(reply.resume().statusCode),
    );
    for (const chunk of chunks) sent.write(chunk);
    sent.on("error", reject).end();
  });
}

/** The rule, stated apart from the routes' own declarations. */
function leastRole(method: string, path: string): number {
  if (/^\/(auth\/token|ui\/session|openapi\.json|api\/v2\/(version|monitor\/health))$/.test(path)) return 0;
  if (/^\/ui\/(users|tokens)/.test(path)) return 3;
  if (/^\/api\/v2\/(variables|connections)/.test(path)) return 2;
  return method === "GET" || /\/(list|(clear|mark)\/preview)$/.test(path) ? 1 : 2;
}

describe("a server with default settings", () => {
  let project: Project;
  let url: string;
  let admin: Client;
  let stranger: Client;
  const bearer = (token: string) => new Client(url, { authorization: `Bearer ${token.trim()}` });

  beforeAll(async () => {
    project = new Project(FILES);
    ({ url, admin } = await serve(project, "--no-scheduler"));
    stranger = new Client(url);
  });
  afterAll(() => project.remove());

  test("every route admits exactly the roles that it should", async () => {
    const clients = [stranger];
    for (const role of ["Viewer", "Op", "Admin"]) {
      await project.ok(`users create --username ${role} --role ${role} --tokens-only`);
      clients.push(bearer((await project.ok(`tokens create --username ${role}`)).stdout));
    }
    expect(ROUTES.length).toBeGreaterThan(100);
    for (const { method, path } of ROUTES) {
      for (const [rank, client] of clients.entries()) {
        const { status, body } = await client.open(
          `${method} ${path.replace(/\{\w+\}/g, "7")}`,
          method === "GET" ? undefined : {},
        );
        await body?.cancel();
        const admitted = status < 500 && status !== 401 && status !== 403;
        const refusal = rank === 0 ? 401 : 403;
        expect
          .soft(admitted || status, `${method} ${path} at rank ${rank}`)
          .toBe(rank >= leastRole(method, path) || refusal);
      }
    }
  });

  test("a link signs in once, and is no token", async () => {
    const link = (await project.ok("users link --username Viewer")).stdout.trim().split("#token=")[1]!;
    expect(await bearer(link).refusal("GET /ui/home")).toMatch(/^401/);
    const replies = await Promise.all([1, 2, 3].map(() => stranger.send("POST /ui/session", { link })));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 401, 401]);
    const session = replies.find(({ status }) => status === 200)!;
    expect(session.body.user).toEqual({ username: "Viewer", role: "Viewer" });
    expect(session.headers.get("set-cookie")).toMatch(/; Path=\/; HttpOnly; SameSite=Strict$/);

    const browser = new Client(url, cookieOf(session));
    await browser.ok("GET /ui/home");
    await browser.ok("DELETE /ui/session");
    expect(await browser.refusal("GET /ui/home")).toMatch(/^401/);
  });

  test("a token follows its user's role, password and existence, and no secret is stored", async () => {
    await project.ok("users create --username ops --role op", { input: `\uFEFF${password}\r\n` });
    const { status, body } = await stranger.send("POST /auth/token", { username: "ops", password });
    expect(status).toBe(201);
    const secret = (await project.ok("tokens create --username ops --name ci")).stdout.trim();
    const [session, script] = [bearer(body.access_token), bearer(secret)];
    await session.ok("GET /api/v2/variables");
    const stored = readdirSync(project.path(".millrace"), { withFileTypes: true }).filter((entry) => entry.isFile());
    for (const { name } of stored) {
      const bytes = readFileSync(project.path(`.millrace/${name}`));
      expect([password, secret, body.access_token].filter((text) => bytes.includes(text))).toEqual([]);
    }

    await project.ok("users set-role --username ops --role Viewer");
    expect(await session.refusal("GET /api/v2/variables")).toMatch(/^403 This needs the role Op/);
    await project.ok("users reset-password --username ops --password another-one");
    expect(await session.refusal("GET /ui/home")).toMatch(/^401/);
    await script.ok("GET /ui/home");
    const { id } = (await project.json("tokens list")).find(({ name }) => name === "ci");
    await project.ok(`tokens revoke ${id}`);
    expect(await script.refusal("GET /ui/home")).toMatch(/^401/);

    const late = bearer((await project.ok("tokens create --username ops")).stdout);
    await admin.ok("DELETE /ui/users/ops");
    await admin.ok("POST /ui/users", { username: "ops", password, role: "Admin" });
    expect(await late.refusal("GET /ui/home")).toMatch(/^401/);
  });

  test("a token expires", async () => {
    const brief = bearer((await project.ok("tokens create --username Op --expires-in 1ms")).stdout);
    expect(await brief.refusal("GET /ui/home")).toMatch(/^401/);
  });

  test("wrong users are refused with the cause", async () => {
    const user = { username: "bot", password, role: "Op" };
    expect(await admin.refusal("POST /ui/users", { ...user, password: "short" })).toMatch(/^400 .*at least 8/);
    expect(await admin.refusal("POST /ui/users", { ...user, username: "a b" })).toMatch(
      /^400 .*cannot be a user's name/,
    );
    expect(await admin.refusal("DELETE /ui/users/owner")).toMatch(/^409 .*yourself/);
    expect(await project.run("users create -u bot -r Boss -p 12345678")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("Viewer, Op, Admin"),
    });
    expect(await project.run("users create -u bot -r Op")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--password"),
    });
  });

  test("failed sign-ins are limited, whatever address the client claims", async () => {
    const tries = Array.from({ length: 12 }, (_, n) =>
      stranger.send(
        "POST /auth/token",
        { username: "ops", password: "mistyped" },
        { "x-forwarded-for": `client-${n}` },
      ),
    );
    expect((await Promise.all(tries)).map(({ status }) => status).sort()).toEqual([...Array(10).fill(401), 429, 429]);
    expect(await stranger.refusal("POST /ui/session", { username: "ops", password })).toMatch(
      /^429 .*Try again in \d+ seconds/,
    );
  });

  test("another origin or host name is refused, even with a session", async () => {
    const pool = { name: "p", slots: 1 };
    for (const origin of ["https://other.example", "http://127.0.0.1:1", "null"]) {
      expect(await admin.refusal("POST /api/v2/pools", pool, { origin })).toMatch(/^403 Requests from pages at/);
    }
    await admin.ok("POST /api/v2/pools", pool, { origin: url });
    expect(await statusOf(`${url}/ui/home`, { ...admin.headers, host: "other.example" })).toBe(403);
    expect(await statusOf(`${url}/ui/home`, { ...admin.headers, host: "localhost:9" })).toBe(200);
  });

  test("a body past the limit is refused, with or without a stated length", async () => {
    const value = "x".repeat(1_200_000);
    expect(await admin.refusal("POST /api/v2/variables", { key: "k", value })).toMatch(
      /^413 .*MILLRACE_MAX_CONF_BYTES/,
    );
    expect(await statusOf(`${url}/auth/token`, {}, Array(10).fill(value.slice(0, 10_000)))).toBe(413);
  });

  test("every kind of reply carries the security headers", async () => {
    for (const [client, path] of [
      [stranger, "/"],
      [stranger, "/metrics"],
      [admin, "/metrics"],
      [admin, "/ui/events"],
      [admin, "/ui/none"],
    ] as const) {
      const { headers, body } = await client.open(`GET ${path}`);
      await body?.cancel();
      expect(headers.get("content-security-policy"), path).toMatch(/default-src 'self'.*frame-ancestors 'none'/);
      expect(headers.get("x-content-type-options"), path).toBe("nosniff");
    }
  });

  test("a port in use is named", async () => {
    const { code, stderr } = await project.run(`start --port ${new URL(url).port}`);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/is in use.*--port/)]);
  });
});

test("behind a proxy, under a prefix that it passes on or takes off", async () => {
  const port = await freePort();
  const base = "https://tools.example/flow";
  const project = createProject(FILES, {
    MILLRACE_PORT: String(port),
    MILLRACE_BASE_URL: `${base}/`,
    MILLRACE_ALLOWED_HOSTS: "inner",
  });
  const [, shown, link] = await project.spawn("start --no-scheduler").says(/(http\S+)\/sign-in#token=(\S+)\n/);
  expect(shown).toBe(base);
  const url = `http://127.0.0.1:${port}`;
  const session = await new Client(url).send("POST /flow/ui/session", { link }, { origin: "https://tools.example" });
  expect(session.headers.get("set-cookie")).toMatch(/; Path=\/flow; HttpOnly; Secure; SameSite=Strict$/);
  expect(await statusOf(`${url}/flow/ui/home`, { ...cookieOf(session), host: "tools.example" })).toBe(200);
  expect(await statusOf(`${url}/ui/home`, { ...cookieOf(session), host: "inner" })).toBe(200);
  expect(await statusOf(`${url}/flow/ui/home`, { host: "tools.example" })).toBe(401);
});
