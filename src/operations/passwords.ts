import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { UserError } from "../model/errors.ts";

const SHORTEST_PASSWORD = 8;
const KEY_BYTES = 32;
/** scrypt's N, r and p. They are stored with each hash, so they can rise. */
const COST = [2 ** 15, 8, 3];

let queue: Promise<unknown> = Promise.resolve();

/** One at a time: each takes 32 MiB and a thread of the pool that file and DNS work share. */
function derive(password: string, salt: string, [N, r, p]: number[]): Promise<Buffer> {
  const key = queue.then(
    () =>
      new Promise<Buffer>((resolve, reject) => {
        scrypt(password.normalize("NFC"), salt, KEY_BYTES, { N, r, p, maxmem: 2 ** 28 }, (error, derived) =>
          error ? reject(error) : resolve(derived),
        );
      }),
  );
  queue = key.catch(() => undefined);
  return key;
}

export async function hashPassword(password: string): Promise<string> {
  if (password.length < SHORTEST_PASSWORD) {
    throw new UserError(`The password has ${password.length} characters. Choose one of at least ${SHORTEST_PASSWORD}.`);
  }
  const salt = randomBytes(16).toString("base64url");
  const key = await derive(password, salt, COST);
  return ["scrypt", COST.join(","), salt, key.toString("base64url")].join("$");
}

/** Takes as long without a hash, so that the time does not tell which users exist. */
export async function passwordMatches(password: string, hash: string | null): Promise<boolean> {
  const [, cost, salt = "", key] = hash?.split("$") ?? [];
  const derived = await derive(password, salt, cost?.split(",").map(Number) ?? COST);
  return key !== undefined && timingSafeEqual(derived, Buffer.from(key, "base64url"));
}
