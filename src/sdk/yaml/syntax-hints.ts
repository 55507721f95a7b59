/** After `key: ` or `- `, or inside brackets. */
const VALUE = String.raw`(?:^\s*-\s+|:\s+|[\[,]\s*)`;
const rest = (line: string, start: RegExp): string => line.slice(line.search(start)).trim();
const quoted = (text: string): string => (text.includes('"') ? `'${text.replaceAll("'", "''")}'` : `"${text}"`);

/** Text that people write without quotes, and that YAML then takes for its own syntax. */
export function quotingHint(line: string): string | undefined {
  const mark = new RegExp(`${VALUE}(\\{[{%]|\\*[/ ]|[@%\`])`).exec(line);
  if (mark === null || /["']/.test(line.slice(0, mark.index))) return undefined;
  const [whole, start = ""] = mark;
  const value = line.slice(mark.index + whole.length - start.length).trim();
  const inList = /[[,]/.test(whole) || /\{/.test(line.slice(0, mark.index));
  const example = inList ? "" : `: ${quoted(value)}`;
  return `YAML does not read a value that starts with ${start.trim()} as text. Put quotes around it${example}`;
}

/** Our words for a parser's error, where we know the likely slip. */
export function syntaxHint(code: string, line: string): string | undefined {
  if (line.startsWith("```")) return "this line is a Markdown fence, not YAML. Remove it, and the one at the end.";
  if (/^\s*\u00a0|[:-]\u00a0/.test(line))
    return "this line has a no-break space, as from a web page. Type a plain space.";
  if (code === "MULTILINE_IMPLICIT_KEY") {
    return 'this line is not "key: value", or the next is indented wrongly. A colon needs a space after it.';
  }
  if (code === "TAB_AS_INDENT") return "YAML is indented with spaces, but this line has a tab. Replace it with spaces.";
  if (code === "BLOCK_AS_IMPLICIT_KEY" && /: .*: /.test(line)) {
    const value = rest(line, /(?<=: )/);
    return quotingHint(line) ?? `YAML reads ": " as the start of a key. Put quotes around the value: ${quoted(value)}`;
  }
  return quotingHint(line);
}
