import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import { describe, expect, onTestFinished, test } from "vitest";
import { dag, email, slack, webhook } from "../../src/sdk/index.ts";
import { slackEndpoint } from "../../src/sdk/notifiers/slack.ts";
import { callBack, callbackRecord, connectionOf, hostWith } from "../support/in-process.ts";
import { openPool } from "../support/pool.ts";

type Reply = [status: number, body?: string, headers?: Record<string, string>];

/** Gives `replies` in turn, and then 200s. */
async function httpServer(...replies: Reply[]) {
  const requests: { path: string; headers: any; body: any }[] = [];
  const server = createServer(async (request, response) => {
    requests.push({ path: request.url!, headers: request.headers, body: JSON.parse(await text(request)) });
    const [status, body, headers] = replies.shift() ?? [200, "ok"];
    response.writeHead(status, { connection: "close", ...headers }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address() as any;
  return { requests, port, url: `http://127.0.0.1:${port}` };
}

function notify(onFailureCallback, connection = {}, facts = {}, host = hostWith(connectionOf(connection))) {
  const made = dag("orders");
  made.task("load", { onFailureCallback }, () => {});
  return callBack(made, { kind: "task", taskId: "load", event: "failure", index: 0 }, facts, host);
}
const errorOf = (message: string) => ({ error: { name: "Error", message, stack: null, place: null } });

describe("slack", () => {
  const alerts = slack({ connection: "alerts" });

  test("mentions people, says what happened and links to the log", async () => {
    const { url, requests } = await httpServer();
    const mentions = ["U024BE7LH", "<@U024BE7LH|etl>", "SAZ94GDB8", "@here"];
    const callback = slack({ connection: "alerts", mentions, text: ({ dagId }) => `See the ${dagId} runbook` });
    expect(await notify(callback, { password: `${url}/services/T/B/x` })).toBeNull();
    expect(requests).toMatchObject([{ path: "/services/T/B/x" }]);
    expect(requests[0]!.body.text.split("\n")).toEqual([
      "<@U024BE7LH> <!subteam^SAZ94GDB8> <!here> *orders.load failed (2026-03-09)*",
      "See the orders runbook",
      "Run: scheduled__2026-03-09",
      "Task: load, try 2",
      "Reason: failed on try 2 of 2",
      "<http://127.0.0.1:8080/dags/orders/runs/r/tasks/load|Open the log>",
      "```",
      "Error: disk full",
      "```",
    ]);
  });

  test("keeps an error's text as text", async () => {
    const { url, requests } = await httpServer();
    const nasty = "<!channel> <http://127.0.0.1|click> & ````";
    await notify(alerts, { password: url }, { ...errorOf(nasty), reason: nasty, runId: nasty });
    const posted = requests[0]!.body.text;
    expect(posted).toContain("Error: &lt;!channel&gt; &lt;http://127.0.0.1|click&gt; &amp; ");
    expect([posted.match(/</g).length, posted.match(/```/g).length]).toEqual([1, 2]);
  });

  test.each(["&", "😀", "x😀"])(
    "cuts a long run of %s to one message, and keeps the link and the block",
    async (piece) => {
      const { url, requests } = await httpServer();
      const long = piece.repeat(9000);
      await notify(slack({ connection: "alerts", text: long }), { password: url }, { ...errorOf(long), reason: long });
      const posted = requests[0]!.body.text;
      expect(posted.length).toBeLessThanOrEqual(4000);
      expect(posted).toMatch(/Open the log>\n```\n.*…\n```$/s);
      expect(posted).not.toMatch(/&(?!amp;)|\p{Cs}/u);
    },
  );

  test("posts again after a 429", async () => {
    const { url, requests } = await httpServer([429, "rate_limited", { "retry-after": "0" }]);
    expect(await notify(alerts, { password: url })).toBeNull();
    expect(requests).toHaveLength(2);
  });

  test("asks nothing more of a webhook during a long Retry-After", async () => {
    const later = new Date(Date.now() + 3_600_000).toUTCString();
    const { url, requests } = await httpServer([429, "", { "retry-after": later }]);
    for (const _ of [1, 2]) expect(await notify(alerts, { password: `${url}/quiet` })).toContain("is rate-limiting");
    expect(requests).toHaveLength(1);
  });

  test.each<[Reply, string]>([
    [[404, "no_service"], "answered 404: no_service"],
    [[500], "answered 500"],
    [[302, "", { location: "/" }], "answered 302: it redirects"],
  ])("fails on %j, without giving the URL away", async (reply, message) => {
    const host = hostWith(connectionOf({ password: `${(await httpServer(reply)).url}/s3cret` }));
    expect(await notify(alerts, {}, {}, host)).toContain(message);
    expect(host.log).not.toContain("s3cret");
  });

  test("with a bot token, needs a channel and hears a refusal in a 200", async () => {
    const { url, requests } = await httpServer([200, '{"ok":false,"error":"not_in_channel"}'], [200, '{"ok":true}']);
    const connection = { password: "xoxb-1", extra: { base_url: `${url}/api/` } };
    const callback = slack({ connection: "bot", channel: "#data" });
    expect(await notify(alerts, connection)).toContain("needs a channel");
    expect(await notify(callback, connection)).toContain("not_in_channel");
    expect(await notify(callback, connection)).toBeNull();
    expect(requests[1]).toMatchObject({
      path: "/api/chat.postMessage",
      headers: { authorization: "Bearer xoxb-1" },
      body: { channel: "#data" },
    });
  });

  test.each([
    { connType: "slackwebhook", password: "T/B/x" },
    { connType: "slackwebhook", host: "hooks.slack.com/services", password: "/T/B/x\n" },
    { connType: "http", host: "https://hooks.slack.com/services/T/B/x" },
    { connType: "https", host: "hooks.slack.com", schema: "services/T/B/x" },
  ])("reads the connection %j", async (fields) => {
    const connection = await connectionOf(fields).connection("c");
    expect(slackEndpoint(connection!).url.href).toBe("https://hooks.slack.com/services/T/B/x");
  });
});

describe("webhook", () => {
  test("posts the event, with one key for every attempt", async () => {
    const { url, requests } = await httpServer([502]);
    expect(await notify(webhook({ url }))).toContain("502");
    expect(await notify(webhook({ url }))).toBeNull();
    expect(requests[1]!.body).toMatchObject({
      event: "failure",
      dag_id: "orders",
      task_id: "load",
      try_number: 2,
      error: { message: "disk full" },
      logical_date: "2026-03-09T00:00:00.000Z",
      delivery_id: requests[0]!.headers["idempotency-key"],
    });
  });

  test.each([
    [{ login: "etl", password: "pw" }, "Basic ZXRsOnB3"],
    [{ password: "token" }, "Bearer token"],
  ])("takes its address and %j from a connection, and a body of one's own", async (secret, authorization) => {
    const { port, requests } = await httpServer();
    const callback = webhook({ connection: "c", headers: { "X-Team": "data" }, body: ({ dagId }) => ({ dagId }) });
    await notify(callback, { connType: "http", host: "127.0.0.1", port, schema: "hook", ...secret });
    expect(requests).toMatchObject([{ path: "/hook", headers: { authorization, "x-team": "data" } }]);
    expect(requests[0]!.body).toEqual({ dagId: "orders" });
  });
});

describe("email", () => {
  async function smtpServer() {
    const mails: { to: string[]; user: unknown; raw: string }[] = [];
    const logins: unknown[] = [];
    const server = new SMTPServer({
      authOptional: true,
      allowInsecureAuth: true,
      disabledCommands: ["STARTTLS"],
      disableReverseLookup: true,
      onAuth: ({ username }, _, done) => done(null, { user: logins.push(username) && username }),
      onRcptTo: ({ address }, _, done) => done(address.startsWith("gone") ? new Error("no such mailbox") : undefined),
      async onData(stream, { envelope, user }, done) {
        mails.push({ to: envelope.rcptTo.map(({ address }) => address), user, raw: await text(stream) });
        done();
      },
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close());
    const { port } = server.server.address() as any;
    return { mails, logins, connection: { host: "127.0.0.1", port, extra: { from_email: "millrace@example.com" } } };
  }
  const to = "data@example.com";

  test("mails the event as plain text", async () => {
    const { mails, connection } = await smtpServer();
    expect(await notify(email({ to }), connection)).toBeNull();
    expect(mails).toMatchObject([{ to: [to] }]);
    for (const line of [
      "Subject: [Millrace] orders.load failed",
      "text/plain",
      "Error: disk full",
      "/runs/r/tasks/load",
    ]) {
      expect(mails[0]!.raw).toContain(line);
    }
  });

  test("works in a task's process, which loads the mailer only now", async () => {
    const { mails, connection } = await smtpServer();
    const source = `import { email, listener } from "millrace"; export default listener({ onDagRunFailed: email({ to: "${to}" }) });`;
    const { pool, bundle } = await openPool(source, { services: connectionOf(connection) as any });
    const record = callbackRecord({ kind: "listener", event: "onDagRunFailed", index: 0 });
    expect(await pool.runCallback({ ...record, bundle: bundle.hash })).toBeNull();
    expect(mails[0]!.raw).toContain("Subject: [Millrace] orders failed");
  });

  test("keeps a subject from adding headers", async () => {
    const { mails, connection } = await smtpServer();
    await notify(email({ to, subject: ({ reason }) => reason! }), connection, {
      reason: "x\r\nBcc: other@example.com",
    });
    expect(mails[0]!.to).toEqual([to]);
    expect(mails[0]!.raw.split("\r\n\r\n")[0]).not.toMatch(/^Bcc:/m);
  });

  test("sends a password in the clear only when told to", async () => {
    const { mails, logins, connection } = await smtpServer();
    const withLogin = { ...connection, login: "etl", password: "pw" };
    expect(await notify(email({ to }), withLogin)).toContain("STARTTLS");
    expect(logins).toEqual([]);
    await notify(email({ to, from: to }), { ...withLogin, extra: { disable_tls: "true" } });
    expect(mails).toMatchObject([{ user: "etl" }]);
  });

  test("fails for a recipient who was refused, and without a sender", async () => {
    const { connection } = await smtpServer();
    expect(await notify(email({ to: [to, "gone@example.com"] }), connection)).toContain("refused gone@example.com");
    expect(await notify(email({ to }), { ...connection, extra: null })).toContain("needs a sender");
  });
});
