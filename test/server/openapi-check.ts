import { Ajv2020 } from "ajv/dist/2020.js";
import type { Reply } from "../support/web-server.ts";

const FORMATS = {
  "date-time": /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/,
  uuid: /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/,
  duration: /^P(\d+D)?(T(\d+H)?(\d+M)?([\d.]+S)?)?$/,
};

/** Each operation of an OpenAPI document, by method and path. */
export function operationsOf(document: any): Map<string, any> {
  return new Map(
    Object.entries<any>(document.paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => [`${method.toUpperCase()} ${path}`, operation] as const),
    ),
  );
}

/** The operation that a reply came from: of those that fit, the one with the fewest parameters. */
export function operationFor(names: Iterable<string>, { method, path }: Reply): string | undefined {
  const fits = (name: string) =>
    new RegExp(`^${name.replace("{map_index}", "-?\\d+").replace(/\{\w+\}/g, "[^/]+")}$`).test(
      `${method} ${path.split("?")[0]}`,
    );
  return [...names].filter(fits).sort((a, b) => a.split("{").length - b.split("{").length)[0];
}

/** How the successful `replies` depart from a document. */
export function departures(document: any, replies: Reply[]): string[] {
  const ajv = new Ajv2020({ strict: false, formats: FORMATS, logger: false });
  const operations = operationsOf(document);
  const checks = new Map<string, any>();
  const found = replies.flatMap((reply) => {
    const name = operationFor(operations.keys(), reply);
    if (name === undefined || reply.status >= 300) return [];
    const response = operations.get(name).responses[reply.status];
    if (response === undefined) return `${name}: status ${reply.status}`;
    const schema = response.content?.[reply.headers.get("content-type")!]?.schema;
    if (schema === undefined || typeof reply.body === "string") return [];
    if (!checks.has(name)) checks.set(name, ajv.compile({ ...schema, components: document.components }));
    return checks.get(name)(reply.body) ? [] : `${name}: ${ajv.errorsText(checks.get(name).errors)}`;
  });
  return [...new Set(found)];
}
