/** The `…` also tells the secret masker where the start of a secret may have been left. */
export function cutShort(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}
