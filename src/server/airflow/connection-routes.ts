import { z } from "zod";
import { UserError } from "../../model/errors.ts";
import type { ConnectionRecord } from "../../model/records.ts";
import type { JsonObject } from "../../model/spec.ts";
import { MASK } from "../../model/text/secret-masker.ts";
import { connectionFields, parseConnection } from "../../operations/connection-formats.ts";
import type { Context } from "../../operations/context.ts";
import { maskFields, unmaskFields } from "../../operations/masking.ts";
import { connections, type OnExisting } from "../../operations/secrets.ts";
import { matches, pageOf, paging, pattern } from "../listing.ts";
import { route } from "../route.ts";
import { collection, text } from "../schemas/fields.ts";
import { connectionReply } from "../schemas/resources.ts";
import { bulkRoute } from "./bulk.ts";
import { chosenFields, updateMask } from "./update-mask.ts";

const connection = z.strictObject({
  connection_id: text,
  conn_type: text,
  description: text.nullish(),
  host: text.nullish(),
  login: text.nullish(),
  schema: text.nullish(),
  port: z.int().nullish(),
  password: text.nullish(),
  extra: text.nullish().describe("A JSON object as text"),
});
type Sent = Pick<z.output<typeof connection>, "connection_id"> & Partial<z.output<typeof connection>>;

function connectionForm({
  connId,
  connType,
  password,
  extra,
  ...rest
}: ConnectionRecord): z.output<typeof connectionReply> {
  return {
    connection_id: connId,
    conn_type: connType,
    ...rest,
    password: password && MASK,
    extra: extra && JSON.stringify(maskFields(extra)),
  };
}

/** A field that is left out, or is `***`, stays as it is stored. */
function recordOf({ connection_id, ...fields }: Sent, stored: ConnectionRecord | undefined): ConnectionRecord {
  const sent = parseConnection(connection_id, { ...(stored && connectionFields(stored)), ...(fields as JsonObject) });
  return {
    ...sent,
    password: unmaskFields(sent.password, stored?.password) as string | null,
    extra: unmaskFields(sent.extra, stored?.extra) as JsonObject | null,
  };
}

async function save(context: Context, sent: Sent[], onExisting: OnExisting = "overwrite"): Promise<void> {
  const records = sent.map(async (one) => recordOf(one, await context.store.connections.get(one.connection_id)));
  await connections.put(context, await Promise.all(records), onExisting);
}

export const connectionRoutes = [
  route(
    "GET /api/v2/connections",
    {
      role: "Op",
      summary: "List connections",
      query: z.object({ ...paging("id"), connection_id_pattern: pattern }),
      reply: collection("connections", connectionReply),
    },
    async ({ context, query }) => {
      const found = (await connections.list(context)).filter(({ connId }) =>
        matches(connId, query.connection_id_pattern),
      );
      const byId = ({ connId }: ConnectionRecord): string => connId;
      const page = pageOf(found, query, {
        id: byId,
        conn_id: byId,
        connection_id: byId,
        conn_type: ({ connType }) => connType,
        description: ({ description }) => description,
        host: ({ host }) => host,
        port: ({ port }) => port,
      });
      return { connections: page.map(connectionForm), total_entries: found.length };
    },
  ),
  route(
    "POST /api/v2/connections",
    { role: "Op", summary: "Create a connection", status: 201, body: connection, reply: connectionReply },
    async ({ context, body }) => {
      await save(context, [body], "fail");
      return connectionForm(await connections.find(context, body.connection_id));
    },
  ),
  bulkRoute({
    noun: "connection",
    entity: connection,
    nameOf: ({ connection_id }) => connection_id,
    names: async (context) => (await connections.list(context)).map(({ connId }) => connId),
    save,
    remove: (context, connId) => connections.remove(context, connId),
  }),
  route(
    "GET /api/v2/connections/{connection_id}",
    { role: "Op", summary: "Get a connection", reply: connectionReply },
    async ({ context, params }) => connectionForm(await connections.find(context, params.connection_id)),
  ),
  route(
    "PATCH /api/v2/connections/{connection_id}",
    {
      role: "Op",
      summary: "Change a connection",
      query: z.object(updateMask(connection.keyof().options)),
      body: connection.partial(),
      reply: connectionReply,
    },
    async ({ context, params, query, body }) => {
      const { connId } = await connections.find(context, params.connection_id);
      if ((body.connection_id ?? connId) !== connId) {
        throw new UserError("The id in the body differs from that in the path. A connection cannot be renamed.");
      }
      await save(context, [{ ...chosenFields(body, query), connection_id: connId }]);
      return connectionForm(await connections.find(context, connId));
    },
  ),
  route(
    "DELETE /api/v2/connections/{connection_id}",
    { role: "Op", summary: "Delete a connection", status: 204 },
    async ({ context, params }) => {
      await connections.remove(context, params.connection_id);
      return null;
    },
  ),
];
