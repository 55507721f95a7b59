import type { Endpoints, ErrorBody } from "./types.ts";

export type Route = keyof Endpoints;
export type Reply<R extends Route> = Endpoints[R]["reply"];

type PathParams<Path> = Path extends `${string}{${infer Name}}${infer Rest}`
  ? Record<Name, string | number> & PathParams<Rest>
  : unknown;

/** The path's parameters by name, beside `query` and `body`. */
export type Input<R extends Route> = PathParams<R> &
  (Endpoints[R] extends { query: infer Query } ? { query?: Query } : unknown) &
  (Endpoints[R] extends { body: infer Body } ? { body: Body } : unknown) &
  object;

export class ApiError extends Error {
  /** 0 when the server could not be reached. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function urlOf<R extends Route>(route: R, input: Input<R>): string {
  const { query = {}, ...params } = input as { query?: Record<string, unknown> } & Record<string, string>;
  const path = route
    .slice(route.indexOf("/") + 1)
    .replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(String((params as Record<string, string>)[name])));
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value ?? []].flat().map((item) => [name, String(item)]),
  );
  return pairs.length === 0 ? path : `${path}?${new URLSearchParams(pairs)}`;
}

async function refusal(response: Response): Promise<ApiError> {
  // A proxy's error page is not JSON.
  const { detail }: Partial<ErrorBody> = await response.json().catch(() => ({}));
  const message = Array.isArray(detail) ? detail.map(({ loc, msg }) => `${loc.at(-1)}: ${msg}`).join("\n") : detail;
  return new ApiError(response.status, message ?? `The server answered with status ${response.status}.`);
}

export async function request<R extends Route>(route: R, input: Input<R>, signal?: AbortSignal): Promise<Reply<R>> {
  const { body } = input as { body?: unknown };
  const response = await fetch(urlOf(route, input), {
    method: route.slice(0, route.indexOf(" ")),
    signal,
    ...(body !== undefined && { body: JSON.stringify(body), headers: { "content-type": "application/json" } }),
  }).catch(() => {
    throw new ApiError(0, "The server cannot be reached. Check that Millrace is running.");
  });
  if (!response.ok) throw await refusal(response);
  return response.status === 204 ? null : response.json();
}
