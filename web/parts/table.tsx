import { ChevronLeft, ChevronRight } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { IconButton } from "./controls.tsx";
import { number } from "./format.ts";
import { setQuery, useAddress } from "./router.tsx";

const PAGE_SIZE = 50;

export interface Column<Row> {
  name: string;
  cell(row: Row): ReactNode;
  /** `minor` is left out on a phone, and a `time` wraps there; `actions` is as narrow as can be, and has no visible heading. */
  kind?: "minor" | "time" | "actions";
}

interface Props<Row> {
  label: string;
  rows: Row[];
  keyOf(row: Row): string | number;
  columns: (Column<Row> | false)[];
}

export function Table<Row>({ label, rows, keyOf, ...props }: Props<Row>): ReactNode {
  const columns = props.columns.filter((column) => column !== false);
  return (
    <table className="table" aria-label={label}>
      <thead>
        <tr>
          {columns.map(({ name, kind }) => (
            <th key={name} className={kind}>
              <span className={kind === "actions" ? "unseen" : undefined}>{name}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map(({ name, kind, cell }) => (
              <td key={name} className={kind}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** The page of a list that the address names. */
export function usePaging(): { limit: number; offset: number } {
  const page = Number.parseInt(useAddress().query.get("page") ?? "", 10);
  return { limit: PAGE_SIZE, offset: page > 1 ? (page - 1) * PAGE_SIZE : 0 };
}

export function Pager({ total }: { total: number }): ReactNode {
  const { offset } = usePaging();
  if (total <= PAGE_SIZE && offset === 0) return null;
  const page = offset / PAGE_SIZE + 1;
  const end = Math.min(total, offset + PAGE_SIZE);
  return (
    <div className="pager">
      {number(Math.min(offset + 1, end))}–{number(end)} of {number(total)}
      <IconButton
        icon={ChevronLeft}
        label="Previous page"
        disabled={page === 1}
        onClick={() => setQuery({ page: page - 1 })}
      />
      <IconButton
        icon={ChevronRight}
        label="Next page"
        disabled={end === total}
        onClick={() => setQuery({ page: page + 1 })}
      />
    </div>
  );
}

/** Names with their values. One whose value is null, undefined or false is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(of)
        .filter(([, value]) => value != null && value !== false)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}
