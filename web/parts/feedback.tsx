import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError } from "../api/request.ts";

const ICONS = { danger: CircleAlert, warning: TriangleAlert, info: Info };

export function Notice({ tone, children }: { tone: keyof typeof ICONS; children: ReactNode }): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === "danger" ? "alert" : "note"}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

export function Refusal({ error }: { error: Error | null }): ReactNode {
  return error && <Notice tone="danger">{error.message}</Notice>;
}

export function Empty(props: { icon: LucideIcon; title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <props.icon />
      <strong>{props.title}</strong>
      {props.children && <div>{props.children}</div>}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

/** Shows a query's data. Old data stays through a failed refresh, unless the thing itself is gone. */
export function Loaded<Data>(props: { query: UseQueryResult<Data>; children: (data: Data) => ReactNode }): ReactNode {
  const { data, error, refetch } = props.query;
  const gone = error instanceof ApiError && error.status === 404;
  if (data !== undefined && !gone) return props.children(data);
  if (error === null) return <Loading />;
  return (
    <Empty icon={CircleAlert} title={gone ? "Not found" : "This could not be loaded"}>
      <p role="alert">{error.message}</p>
      {!gone && (
        <button type="button" className="button" onClick={() => refetch()}>
          Try again
        </button>
      )}
    </Empty>
  );
}
