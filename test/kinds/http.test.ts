import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { dag, exceptionRetryPolicy, HttpError, type HttpRequest } from "../../src/sdk/index.ts";
import { connectionOf, describeDags, hostWith } from "../support/in-process.ts";
import { AWKWARD, awkwardText, runTask } from "../support/templates.ts";

const JSON_TYPE = { "content-type": "application/json" };

async function serve(answer: (response: ServerResponse, path: string) => void = (response) => response.end()) {
  const seen: { method: string; url: URL; headers: any; body: string }[] = [];
  const server = createServer(async (request, response) => {
    const { method = "", url = "", headers } = request;
    seen.push({ method, url: new URL(url, "http://x"), headers, body: await text(request) });
    answer(response, url);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address() as any;
  return { seen, port, base: `http://127.0.0.1:${port}` };
}

function http(request: string | HttpRequest, x: any = AWKWARD, options = {}, host = hostWith()) {
  const d = dag("d");
  d.http("t", options, request);
  return runTask(d, { conf: { x } }, host);
}

const X = "{{ params.x }}";

test("a value arrives as its text in the path, the query and the body", async () => {
  const { base, seen } = await serve();
  await fc.assert(
    fc.asyncProperty(awkwardText, async (x) => {
      const url = `${base}/a/-${X}/b?q=${X}&e={{ params.x | urlencode }}`;
      await http({ url, query: { r: X }, headers: { "x-name": `<${X}>` }, data: `{"a": "<${X}>", "b": ${X}}` }, x);
      const request = seen.pop()!;
      expect(request.url.pathname.split("/").map(decodeURIComponent)).toEqual(["", "a", `-${x}`, "b"]);
      expect(Object.fromEntries(request.url.searchParams)).toEqual({ q: x, e: x, r: x });
      expect(request.headers["x-name"]).toBe(`<${x.replace(/[^ -~]+/g, encodeURIComponent)}>`);
      expect(JSON.parse(request.body)).toEqual({ a: `<${x}>`, b: x });
    }),
    { seed: 5, numRuns: 40 },
  );
});

test("json keeps types, a form is encoded, and a JSON answer is parsed", async () => {
  const { base, seen } = await serve((response) => response.writeHead(200, JSON_TYPE).end('\uFEFF{"id": 7}'));
  const { output } = await http({ url: base, json: { ids: X, note: "for {{ ds }}", more: [1, null] } }, [1, 2]);
  await http({ url: base, method: "PUT", data: { who: X } });
  expect(output).toEqual({ id: 7 });
  expect(seen[0]).toMatchObject({ method: "POST", headers: JSON_TYPE });
  expect(JSON.parse(seen[0]!.body)).toEqual({ ids: [1, 2], note: "for 2026-03-09", more: [1, null] });
  expect([seen[1]!.method, new URLSearchParams(seen[1]!.body).get("who")]).toEqual(["PUT", AWKWARD]);
});

test("a value cannot move the request elsewhere", async () => {
  const { base, seen } = await serve();
  expect((await http(`${base}/users/${X}/keys`, "..")).error).toContain("lead elsewhere");
  expect((await http(`${base}${X}`, "@127.0.0.1:1/")).error).toContain("URL's host");
  expect(seen).toEqual([]);
  await http(X, `${base}/a?b=1`);
  expect(seen[0]!.url.href).toBe("http://x/a?b=1");
});

test("a connection gives the address and credentials, which a redirect does not take elsewhere", async () => {
  const other = await serve();
  const { port, seen } = await serve((response) => response.writeHead(302, { location: other.base }).end());
  const fields = {
    connType: "http",
    host: "127.0.0.1",
    port,
    schema: "v1",
    login: "a",
    password: "b",
    extra: { "x-key": "k" },
  };
  const { outcome } = await http(X, "a/b", { connection: "api" }, hostWith(connectionOf(fields)));
  expect(outcome.kind).toBe("success");
  expect(seen[0]).toMatchObject({
    url: { pathname: "/v1/a%2Fb" },
    headers: { authorization: "Basic YTpi", "x-key": "k" },
  });
  expect(Object.keys(other.seen[0]!.headers).filter((name) => /authorization|x-key/.test(name))).toEqual([]);
});

test.each([
  [404, {}, { fatal: true }],
  [301, { location: "/b" }, { fatal: true }],
  [408, {}, {}],
  [429, {}, {}],
  [500, {}, {}],
  [429, { "retry-after": "7" }, { decision: { action: "reschedule", retryDelayMs: 7000, maxReschedules: 5 } }],
  [500, { "retry-after": "7" }, { decision: { action: "retry", retryDelayMs: 7000 } }],
])("a POST answered with %i %o", async (status, headers, expected: any) => {
  const { base } = await serve((response) => response.writeHead(status, headers).end("because"));
  const { outcome, error } = await http({ url: `${base}/a?token=t`, json: {} });
  expect(error).toMatch(new RegExp(`^POST ${base}/a answered ${status} .*: (because|/b)$`));
  expect({ fatal: outcome.fatal, decision: outcome.decision }).toMatchObject({
    fatal: undefined,
    decision: undefined,
    ...expected,
  });
});

test("a retry policy has the last word", async () => {
  const { base } = await serve((response) => response.writeHead(404).end());
  const exception = (error: unknown) => error instanceof HttpError && error.status === 404;
  const { outcome } = await http(base, "", { retryPolicy: exceptionRetryPolicy([{ exception, action: "skip" }]) });
  expect([outcome.fatal, outcome.decision.action]).toEqual([undefined, "skip"]);
});

test("an answer that stalls, is too long or is cut off fails", async () => {
  const { base } = await serve((response, path) =>
    response.write("0123456789", () => path === "/cut" && response.destroy()),
  );
  expect((await http(base, "", { requestTimeout: "50ms" })).error).toContain("requestTimeout of 50ms");
  expect((await http(base, "", {}, hostWith({}, { maxOutputBytes: 5 }))).error).toContain("MILLRACE_MAX_OUTPUT_BYTES");
  expect((await http(`${base}/cut`)).error).toContain(`GET ${base}/cut failed`);
});

test("mistakes in a request are found when the DAG loads", () => {
  const d = dag("d");
  d.http("a", { url: "/", method: "GET", json: {} });
  d.http("b", { url: "/", header: {} } as any);
  const messages = describeDags(d).problems.map(({ message }) => message);
  expect(messages).toEqual([expect.stringContaining("GET request has no body"), expect.stringContaining('"headers"')]);
});
