import { percentEncode } from "../../model/text/percent-encode.ts";
import { TemplateError } from "../templates/objects.ts";
import { toJson } from "../templates/print.ts";
import { type Piece, refusal, Text, textOf, unglued, type Value } from "../templates/text.ts";

const component = ({ text, encoded }: Value): string => (encoded === "url" ? text : percentEncode(text));

/** A value as it goes into a URL that so far reads `before`. */
function urlPart(value: Value, before: string): string {
  if (before === "") return value.text;
  if (!/^[^/?#]*(\/\/[^/?#]*)?$/.test(before)) return component(value);
  if (value.configured || /^[\w-]+$/.test(value.text)) return value.text;
  if (before.endsWith("//") && /^[\w.-]+(:\d+)?$/.test(value.text)) return value.text;
  throw refusal(value, "stands in the URL's host, and is not a plain name. Is a / missing before it?");
}

/** A value at the very start is the address itself, such as a link that an upstream task found. */
export function urlOf(pieces: readonly Piece[], base?: string): string {
  const parts = unglued(pieces).filter((piece) => piece !== "");
  const [first = ""] = parts;
  const joined = base !== undefined && parts.length > 0 && !(typeof first === "string" && /^[/?]/.test(first));
  let url = joined ? `${base}/` : (base ?? "");
  for (const part of parts) url += typeof part === "string" ? part : urlPart(part, url);
  const value = parts.find((part) => typeof part !== "string");
  if (value && /\/(\.|%2e){1,2}(\/|$)/i.test(url.replace(/[?#].*/s, ""))) {
    throw new TemplateError("a value makes . or .. a step of the URL's path, which would lead elsewhere.");
  }
  return url;
}

/** Tokens must arrive as they are, so only what a header cannot carry is encoded. */
export function headerOf(pieces: readonly Piece[]): string {
  return textOf(pieces)
    .trim()
    .replace(/[^ -~]+/g, percentEncode);
}

function jsonValue({ value, text, encoded }: Value): string {
  return encoded === "json" ? text : toJson(value instanceof Text || encoded ? text : value, false);
}

function jsonBody(pieces: readonly Piece[]): string {
  let inString = false;
  const parts = pieces.map((piece) => {
    if (typeof piece !== "string") return inString ? JSON.stringify(piece.text).slice(1, -1) : jsonValue(piece);
    for (const [found] of piece.matchAll(/\\.|"/gs)) if (found === '"') inString = !inString;
    return piece;
  });
  return parts.join("");
}

export function bodyOf(pieces: readonly Piece[], contentType: string): string {
  const escaped = (encode: (value: Value) => string): string =>
    unglued(pieces)
      .map((piece) => (typeof piece === "string" ? piece : encode(piece)))
      .join("");
  if (/json/i.test(contentType)) return jsonBody(pieces);
  if (/urlencoded/i.test(contentType)) return escaped(component);
  if (!/xml|html/i.test(contentType)) return textOf(pieces);
  return escaped(({ text }) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`));
}

export async function jsonOf(data: unknown, render: (template: string) => Promise<Piece[]>): Promise<string> {
  if (typeof data === "string") {
    const pieces = await render(data);
    const [only] = pieces;
    return pieces.length === 1 && typeof only === "object" ? jsonValue(only) : JSON.stringify(textOf(pieces));
  }
  if (typeof data !== "object" || data === null) return JSON.stringify(data);
  const items: string[] = [];
  for (const [key, item] of Object.entries(data)) {
    items.push((Array.isArray(data) ? "" : `${JSON.stringify(key)}: `) + (await jsonOf(item, render)));
  }
  return Array.isArray(data) ? `[${items.join(", ")}]` : `{${items.join(", ")}}`;
}
