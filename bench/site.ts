import type { Project } from "./project.ts";

/** A `millrace start`, and a session of its first Admin. */
export interface Site {
  url: string;
  pid: number;
  cookie: string;
  /** Sends a method and a path, such as `GET /metrics`, which must succeed. */
  open(request: string, body?: object, signal?: AbortSignal): Promise<Response>;
  text(request: string, body?: object): Promise<string>;
}

export async function openSite(project: Project): Promise<Site> {
  const { pid, output } = await project.start();
  const [, url = "", link] = /(http\S+)\/sign-in#token=(\S+)/.exec(output) ?? [];
  const site: Site = {
    url,
    pid,
    cookie: "",
    async open(request, body, signal) {
      const [method, path] = request.split(" ");
      const headers = { cookie: site.cookie, "content-type": "application/json" };
      const response = await fetch(url + path, { method, headers, body: JSON.stringify(body), signal });
      if (!response.ok) throw new Error(`${request}: ${response.status} ${await response.text()}`);
      return response;
    },
    text: async (request, body) => (await site.open(request, body)).text(),
  };
  site.cookie = (await site.open("POST /ui/session", { link })).headers.getSetCookie()[0]?.split(";")[0] ?? "";
  return site;
}
