/** As Python does it, which also escapes the five characters that `encodeURIComponent` leaves. */
export function percentEncode(text: string): string {
  return Buffer.from(text)
    .toString("latin1")
    .replace(/[^\w.~-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`);
}
