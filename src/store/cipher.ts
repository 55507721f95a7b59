import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { UserError } from "../model/errors.ts";
import { storableText } from "./sql.ts";
import type { SecretRow } from "./tables.ts";

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

type Label = Pick<SecretRow, "kind" | "name">;

function derive(key: string, purpose: string, length: number): Buffer {
  return Buffer.from(hkdfSync("sha256", key, "millrace", purpose, length));
}

/** Tells keys apart without giving one away. */
export function keyIdOf(key: string): string {
  return derive(key, "key id", 6).toString("hex");
}

/** Authenticated along with the value, so that a value moved to another name does not open. */
function labelBytes({ kind, name }: Label): Buffer {
  return Buffer.from(`${kind}:${storableText(name)}`);
}

/** AES-256-GCM, stored as nonce, ciphertext and tag. */
export function seal(key: string, { kind, name }: Label, text: string): SecretRow {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv("aes-256-gcm", derive(key, "secrets", 32), nonce).setAAD(labelBytes({ kind, name }));
  const sealed = Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]);
  return { kind, name, keyId: keyIdOf(key), sealed };
}

export function unseal(key: string, row: SecretRow): string {
  const { sealed } = row;
  try {
    const nonce = sealed.subarray(0, NONCE_BYTES);
    const cipher = createDecipheriv("aes-256-gcm", derive(key, "secrets", 32), nonce, { authTagLength: TAG_BYTES });
    cipher.setAAD(labelBytes(row)).setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([cipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()]).toString();
  } catch {
    throw new UserError(
      `The stored ${row.kind} ${JSON.stringify(row.name)} is damaged, or was changed outside Millrace. Set it again, or delete it.`,
      "conflict",
    );
  }
}
