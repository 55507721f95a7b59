import { hash } from "node:crypto";

/** A name for some JSON data. */
export function digest(data: unknown): string {
  return hash("sha256", JSON.stringify(data)).slice(0, 24);
}
