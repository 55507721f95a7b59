import { isIntegerParam, jsonSchemaOf } from "./request-input.ts";
import type { Route } from "./route.ts";

const REFUSAL = {
  description: "A refusal. `detail` names the cause; for status 422 it lists the fields that are wrong.",
  content: { "application/json": { schema: { type: "object", required: ["detail"], properties: { detail: {} } } } },
};

function parameters({ path, query }: Route): object[] {
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name = ""]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: isIntegerParam(name) ? "integer" : "string" },
  }));
  const { properties = {}, required = [] } = query ? jsonSchemaOf(query, "input") : {};
  const inQuery = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
  return [...inPath, ...inQuery];
}

function operation(route: Route): object {
  const { method, path, summary, role, body, reply, status = 200, mediaType = "application/json" } = route;
  const content = { [mediaType]: reply ? { schema: jsonSchemaOf(reply, "output") } : {} };
  return {
    operationId: `${method.toLowerCase()}${path
      .replace(/^\/api\/v2/, "")
      .replaceAll("{", "by_")
      .replaceAll("}", "")
      .replace(/\W/g, "_")}`,
    summary,
    tags: [/^\/(?:api\/v2\/)?(\w+)/.exec(path)?.[1]],
    ...(role === "anyone" ? { security: [] } : { description: `Needs the role ${role}, or a higher one.` }),
    parameters: parameters(route),
    requestBody: body && { required: true, content: { "application/json": { schema: jsonSchemaOf(body, "input") } } },
    responses: {
      [status]: { description: "Done", content: status === 204 ? undefined : content },
      "4XX": { $ref: "#/components/responses/Refusal" },
    },
  };
}

export function openApiDocument(routes: Route[], version: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes)
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operation(route) };
  return {
    openapi: "3.1.0",
    info: { title: "Millrace", version },
    // Relative to the document, so that it holds under any prefix.
    servers: [{ url: "." }],
    security: [{ token: [] }],
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } }, responses: { Refusal: REFUSAL } },
    paths,
  };
}
