import { type ComponentProps, type ReactNode, useEffect, useMemo } from "react";
import { signal, useSignal } from "./signal.ts";

const address = signal(location.href);
addEventListener("popstate", () => address.set(location.href));

export type QueryChanges = Record<string, string | number | null | undefined>;

/** `to` is relative to the page's base, like every link. */
export function navigate(to: string, { replace = false } = {}): void {
  const { href } = new URL(to, document.baseURI);
  history[replace || href === location.href ? "replaceState" : "pushState"](null, "", href);
  address.set(href);
}

/** An address with some of its query changed. An empty value removes its parameter. */
export function withQuery(changes: QueryChanges, to: string = location.href): string {
  const url = new URL(to, document.baseURI);
  for (const [name, value] of Object.entries(changes)) {
    if (value == null || value === "") url.searchParams.delete(name);
    else url.searchParams.set(name, String(value));
  }
  return url.pathname + url.search;
}

/** For filters, which should not fill the history. */
export function setQuery(changes: QueryChanges): void {
  navigate(withQuery(changes), { replace: true });
}

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    // A link that was cut short names nothing, and gets the page that says so.
    return segment;
  }
}

export function useAddress(): { path: string[]; query: URLSearchParams; hash: string } {
  const href = useSignal(address);
  return useMemo(() => {
    const { pathname, searchParams, hash } = new URL(href);
    const path = pathname.slice(new URL(document.baseURI).pathname.length).split("/").filter(Boolean);
    return { path: path.map(decode), query: searchParams, hash };
  }, [href]);
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Millrace`;
  }, [title]);
}

export function Link({ to, ...rest }: { to: string } & ComponentProps<"a">): ReactNode {
  return (
    <a
      {...rest}
      href={to}
      onClick={(event) => {
        if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
        event.preventDefault();
        navigate(to);
      }}
    />
  );
}
