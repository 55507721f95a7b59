/** Text as it stands between a shell's single quotes. */
export function inSingleQuotes(text: string): string {
  return text.replaceAll("'", "'\\''");
}

/** One argument of a command that we suggest, safe to paste into a shell. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${inSingleQuotes(text)}'`;
}
