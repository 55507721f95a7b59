import type { ConnectionRecord } from "../records.ts";
import type { JsonObject } from "../spec.ts";
import { percentEncode } from "./percent-encode.ts";
import { inSingleQuotes } from "./shell-word.ts";

export const MASK = "***";

/** Masking a shorter value would shred ordinary text, and show the value by what is missing. */
const SHORTEST_SECRET = 5;
/** The lines of a key file are masked one by one too, but not its braces and the like. */
const SHORTEST_SECRET_LINE = 24;
/** A long list under a name such as `tokens` is data, and searching for all of it would hold the scheduler up. */
const MOST_CONF_SECRETS = 100;

const isLongEnough = (secret: string): boolean => secret.trim().length >= SHORTEST_SECRET;

const SENSITIVE_NAME =
  /accesskey|apikey|authorization|connectionstring|credential|keyfiledict|passphrase|passwd|password|privatekey|prox(y|ies)|secret|serviceaccount|token|webhook/;

/** Whether a variable or field with this name holds a secret, however its words are joined. */
export function isSensitiveName(name: string): boolean {
  return SENSITIVE_NAME.test(name.toLowerCase().replace(/[^a-z]/g, ""));
}

/** The ways in which programs print a value. */
function spellings(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const json = JSON.stringify(secret).slice(1, -1);
  const strictlyEncoded = percentEncode(secret);
  return [
    secret.trim(),
    // As a log's bytes look to `maskStream`.
    bytes.toString("latin1"),
    json,
    Buffer.from(json).toString("latin1"),
    // As `console.log` quotes it.
    json.replaceAll('\\"', '"'),
    // As a template writes it: as it is or with `tojson`, into a shell script or SQL; or with `urlencode`.
    ...[secret, json.replace(/[^ -~]/g, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`)].flatMap(
      (text) => [text, inSingleQuotes(text), text.replaceAll("'", "''")],
    ),
    ...[strictlyEncoded, strictlyEncoded.replaceAll("%2F", "/"), strictlyEncoded.replaceAll("%20", "+")],
    encodeURIComponent(bytes.toString()),
    new URLSearchParams({ s: secret }).toString().slice(2),
    Object.assign(new URL("http://host"), { password: secret }).password,
    ...secret.split(/\r?\n/).filter((line) => line.length >= SHORTEST_SECRET_LINE),
  ];
}

type Range = [start: number, end: number];

/** Ranges that overlap share one mask, so that no part of either secret shows. */
function cover(text: string, ranges: Range[]): string {
  let masked = "";
  let shownFrom = 0;
  for (const [start, end] of ranges.sort((a, b) => a[0] - b[0])) {
    if (start >= shownFrom) masked += text.slice(shownFrom, start) + MASK;
    shownFrom = Math.max(shownFrom, end);
  }
  return masked + text.slice(shownFrom);
}

/** The values under sensitive names, also inside text that holds JSON. */
function* secretsIn(value: unknown, sensitive: boolean): Generator<string> {
  if (typeof value === "object" && value !== null) {
    for (const [name, field] of Object.entries(value)) yield* secretsIn(field, sensitive || isSensitiveName(name));
    return;
  }
  if (typeof value !== "string" && typeof value !== "number") return;
  const text = String(value);
  if (sensitive && isLongEnough(text)) yield text;
  if (!/^\s*[{[]/.test(text)) return;
  try {
    yield* secretsIn(JSON.parse(text), sensitive);
  } catch {
    // Text that only starts like JSON has no fields.
  }
}

/** Hides the secrets that it has been told of. */
export class SecretMasker {
  readonly #secrets = new Set<string>();
  /** Each with the number of secrets that are spelt so. */
  readonly #spellings = new Map<string, number>();

  add(secret: string): void {
    if (!isLongEnough(secret) || this.#secrets.has(secret)) return;
    this.#secrets.add(secret);
    this.#count(spellings(secret), 1);
  }

  addConnection({ login, password, extra }: Pick<ConnectionRecord, "login" | "password" | "extra">): void {
    if (password) {
      this.add(password);
      this.add(Buffer.from(`${login ?? ""}:${password}`).toString("base64"));
    }
    for (const secret of secretsIn(extra, false)) this.add(secret);
  }

  /** All of it if its name is sensitive; otherwise the sensitive fields of the JSON that it may hold. */
  addVariable(key: string, value: string): void {
    for (const secret of secretsIn(value, isSensitiveName(key))) this.add(secret);
  }

  /** Returns a way to forget its sensitive fields again: each run may bring new ones, and each slows all masking. */
  addConf(conf: JsonObject | null): () => void {
    const found: string[][] = [];
    for (const secret of secretsIn(conf, false)) if (found.push(spellings(secret)) === MOST_CONF_SECRETS) break;
    this.#count(found.flat(), 1);
    return () => this.#count(found.splice(0).flat(), -1);
  }

  #count(texts: string[], change: 1 | -1): void {
    for (const text of texts) {
      const count = (this.#spellings.get(text) ?? 0) + change;
      if (count > 0) this.#spellings.set(text, count);
      else this.#spellings.delete(text);
    }
  }

  /** Long text is cut with `…` before it gets here, perhaps in the middle of a secret. */
  mask(text: string): string {
    const ranges = this.#find(text);
    for (let cut = text.indexOf("…"); cut !== -1; cut = text.indexOf("…", cut + 1)) {
      const from = this.#unfinishedFrom(text.slice(0, cut));
      if (cut - from >= SHORTEST_SECRET) ranges.push([from, cut]);
    }
    return cover(text, ranges);
  }

  /** A copy of JSON data with each string masked. */
  maskDeep<T>(value: T): T {
    if (this.#spellings.size === 0) return value;
    return JSON.parse(JSON.stringify(value), (_, field) => (typeof field === "string" ? this.mask(field) : field));
  }

  /** Masks bytes of a stream. While `more` may follow, an end that could begin a secret comes back as `held`. */
  maskStream(bytes: Buffer, more: boolean): { masked: Buffer; held: Buffer } {
    if (this.#spellings.size === 0) return { masked: bytes, held: Buffer.alloc(0) };
    // One character for each byte, so that output which is not UTF-8 passes unchanged.
    const text = bytes.toString("latin1");
    const ranges = this.#find(text);
    const open = more ? this.#unfinishedFrom(text) : text.length;
    const cut = ranges.reduce((earliest, [start, end]) => (end > open ? Math.min(earliest, start) : earliest), open);
    const settled = ranges.filter(([start]) => start < cut);
    return { masked: Buffer.from(cover(text.slice(0, cut), settled), "latin1"), held: bytes.subarray(cut) };
  }

  #find(text: string): Range[] {
    const ranges: Range[] = [];
    for (const spelling of this.#spellings.keys()) {
      for (let at = text.indexOf(spelling); at !== -1; at = text.indexOf(spelling, at + 1)) {
        ranges.push([at, at + spelling.length]);
      }
    }
    return ranges;
  }

  /** Where the longest end of `text` starts that more text could turn into a secret. */
  #unfinishedFrom(text: string): number {
    let from = text.length;
    for (const spelling of this.#spellings.keys()) {
      const first = spelling.charAt(0);
      let at = text.indexOf(first, text.length - spelling.length + 1);
      while (at !== -1 && !spelling.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
      if (at !== -1) from = Math.min(from, at);
    }
    return from;
  }
}
