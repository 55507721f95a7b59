import { z } from "zod";
import type { NotifierDefinition } from "../definition.ts";
import { isWebUrl } from "../http-basics.ts";
import { mentionCode } from "../notifiers/slack-text.ts";
import { aFunction, name } from "./values.ts";

const text = z.union([z.string(), aFunction], "text or a function").optional();

const address = z.string().regex(/^[^\r\n]*[^\s@]@[^\s@][^\r\n]*$/, "an e-mail address");

const mention = z
  .string()
  .refine(
    (given) => mentionCode(given) !== undefined,
    'a member id such as "U024BE7LH" (Slack notifies nobody by name), a user group id, "here" or "channel"',
  );

const url = z
  .string()
  .refine(isWebUrl, "a URL that starts with https:// or http://")
  .refine((given) => !/^\w+:\/\/[^/?#]*@/.test(given), "a login does not belong in the code. Put it in a connection.");

export const NOTIFIER_SHAPES = {
  slack: { connection: name, mentions: z.array(mention).max(50).optional(), channel: name.optional(), text },
  webhook: {
    url: url.optional(),
    connection: name.optional(),
    headers: z.union([z.record(z.string(), z.string()), aFunction], "an object of texts, or a function").optional(),
    body: z.union([z.record(z.string(), z.json()), z.array(z.json()), aFunction], "JSON or a function").optional(),
  },
  email: {
    to: z.union([address, z.array(address).min(1)], "an e-mail address or a list of them"),
    connection: name.optional(),
    from: address.optional(),
    subject: text,
    text,
  },
};

export const NOTIFIER_SCHEMAS: Record<NotifierDefinition["name"], z.ZodType> = {
  slack: z.strictObject(NOTIFIER_SHAPES.slack),
  webhook: z
    .strictObject(NOTIFIER_SHAPES.webhook)
    .refine(
      (given) => (given.url === undefined) !== (given.connection === undefined),
      "give it either `url` or `connection`.",
    ),
  email: z.strictObject(NOTIFIER_SHAPES.email),
};
