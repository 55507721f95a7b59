import { expect } from "vitest";
import type { Project, Running } from "./project.ts";

export interface Reply {
  method: string;
  path: string;
  status: number;
  headers: Headers;
  /** Parsed if it is JSON. */
  body: any;
}

/** Calls a server with fixed headers. A request is a method and a path: `GET /metrics`. */
export class Client {
  readonly url: string;
  readonly headers: Record<string, string>;
  readonly replies: Reply[] = [];

  constructor(url: string, headers: Record<string, string> = {}) {
    this.url = url;
    this.headers = headers;
  }

  open(request: string, body?: unknown, headers?: Record<string, string>): Promise<Response> {
    const [method, path] = request.split(" ");
    const text = typeof body === "string" ? body : JSON.stringify(body);
    return fetch(this.url + path, { method, body: text, headers: { ...this.headers, ...headers } });
  }

  async send(request: string, body?: unknown, headers?: Record<string, string>): Promise<Reply> {
    const response = await this.open(request, body, headers);
    const [method, path] = request.split(" ") as [string, string];
    const isJson = response.headers.get("content-type") === "application/json";
    const { status } = response;
    const reply = { method, path, status, headers: response.headers, body: await response[isJson ? "json" : "text"]() };
    this.replies.push(reply);
    return reply;
  }

  /** The body of a request that must succeed. */
  async ok(request: string, body?: unknown, headers?: Record<string, string>): Promise<any> {
    const reply = await this.send(request, body, headers);
    expect(reply.status, `${request}: ${JSON.stringify(reply.body)?.slice(0, 500)}`).toBeLessThan(300);
    return reply.body;
  }

  /** The status and the cause of a refusal, as one line. */
  async refusal(request: string, body?: unknown, headers?: Record<string, string>): Promise<string> {
    const {
      status,
      body: { detail },
    } = await this.send(request, body, headers);
    return `${status} ${Array.isArray(detail) ? detail.map(({ loc, msg }) => `${loc.join(".")}: ${msg}`).join("; ") : detail}`;
  }

  /** The event stream's notices. Leaving the loop closes it. */
  async *notices(): AsyncGenerator<any> {
    let rest = "";
    for await (const text of (await this.open("GET /ui/events")).body!.pipeThrough(new TextDecoderStream())) {
      const lines = (rest + text).split("\n");
      rest = lines.pop()!;
      for (const line of lines) if (line.startsWith("data: ")) yield JSON.parse(line.slice(6));
    }
  }
}

export function cookieOf({ headers }: Reply): Record<string, string> {
  return { cookie: headers.getSetCookie()[0]!.split(";")[0]! };
}

/** Runs `millrace start` in a project that nobody has signed in to, and signs in with its link. */
export async function serve(project: Project, flags = ""): Promise<{ url: string; admin: Client; running: Running }> {
  const running = project.spawn(`start ${flags}`.trim());
  const [, url, link] = (await running.says(/(http\S+)\/sign-in#token=(\S+)\n[\s\S]*Loaded/)) as string[];
  const session = await new Client(url!).send("POST /ui/session", { link });
  return { url: url!, admin: new Client(url!, cookieOf(session)), running };
}
