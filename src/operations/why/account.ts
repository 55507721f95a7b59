import { isoTime } from "../../model/runs.ts";
import { formatDuration } from "../../model/time/duration.ts";
import type { Fix, RootCause, Why } from "../../model/views.ts";

/** One fact, with the facts that it follows from. */
export interface Account {
  text: string;
  causes: Account[];
  /** Where its first chain of causes ends. */
  root: RootCause;
  /** For it and all its causes. */
  fixes: Fix[];
  /** Only a person can change it. */
  stuck: boolean;
}

/** Of a longer chain without forks, only this many lines at each end are shown. */
const CHAIN_END = 4;

export const edit = (advice: string): Fix => ({ advice, command: null });

/** A root cause that stays until a person acts. */
export function stuck(root: RootCause, text: string, ...fixes: Fix[]): Account {
  return { text, causes: [], root, fixes, stuck: true };
}

/** A root cause that may pass by itself. */
export function passing(root: RootCause, text: string, ...fixes: Fix[]): Account {
  return { text, causes: [], root, fixes, stuck: false };
}

/** A fix that several causes share comes after what each needs first. */
function distinct(fixes: Fix[]): Fix[] {
  const byText = new Map(fixes.toReversed().map((fix) => [String(fix.command ?? fix.advice), fix]));
  return [...byText.values()].reverse();
}

export function because(text: string, causes: Account[], ...fixes: Fix[]): Account {
  const [first] = causes as [Account];
  const all =
    causes.length + fixes.length === 1 ? first.fixes : distinct([...causes.flatMap((one) => one.fixes), ...fixes]);
  return { text, causes, root: first.root, fixes: all, stuck: causes.every((cause) => cause.stuck) };
}

/** `4m10s`, to the second. */
export function span(ms: number): string {
  return formatDuration(Math.max(1, Math.round(ms / 1000)) * 1000);
}

/** `2026-03-09T06:00:00+00:00, in 5m` */
export function moment(time: number, now: number): string {
  const at = isoTime(Math.round(time / 1000) * 1000);
  return time >= now ? `${at}, in ${span(time - now)}` : `${at}, ${span(now - time)} ago`;
}

export function whyOf(accounts: Account[]): Why {
  const lines: Why["lines"] = [];
  const told = new Set<Account>();

  function tell(account: Account, startDepth: number): void {
    const chain: Account[] = [];
    let last = account;
    for (; last.causes.length === 1 && !told.has(last); last = last.causes[0] as Account) chain.push(last);
    for (const link of chain) told.add(link);
    const texts = chain.map(({ text }) => text);
    const hidden = texts.length - 2 * CHAIN_END;
    if (hidden > 1) texts.splice(CHAIN_END, hidden, `... and so on, through ${hidden} more`);
    let depth = startDepth;
    for (const text of texts) lines.push({ depth: depth++, text, root: null });
    const repeated = told.has(last) && last.causes.length > 0;
    const isEnd = repeated || last.causes.length === 0;
    lines.push({ depth, text: repeated ? `${last.text} (see above)` : last.text, root: isEnd ? last.root : null });
    told.add(last);
    if (!isEnd) for (const cause of last.causes) tell(cause, depth + 1);
  }

  for (const account of accounts) tell(account, 0);
  return { lines, fixes: distinct(accounts.flatMap(({ fixes }) => fixes)) };
}
