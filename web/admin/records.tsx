import type { UseQueryResult } from "@tanstack/react-query";
import { type LucideIcon, Pencil, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useMay } from "../api/hooks.ts";
import { IconButton } from "../parts/controls.tsx";
import { FormDialog } from "../parts/dialog.tsx";
import { Empty, Loaded } from "../parts/feedback.tsx";
import { Page } from "../parts/page.tsx";
import { useAddress } from "../parts/router.tsx";
import { type Column, Pager, Table } from "../parts/table.tsx";
import { toast } from "../parts/toast.tsx";

interface Props<Data, Row> {
  /** In the singular and in lower case. */
  noun: string;
  title: string;
  about: string;
  icon: LucideIcon;
  search?: ReactNode;
  query: UseQueryResult<Data>;
  rowsOf(data: Data): Row[];
  /** For a list that comes in pages. */
  totalOf?(data: Data): number;
  nameOf(row: Row): string;
  columns: Column<Row>[];
  /** With no row, for a new one. */
  fields(row: Row | undefined): ReactNode;
  add(form: FormData): Promise<unknown>;
  edit?(form: FormData, row: Row): Promise<unknown>;
  remove(row: Row): Promise<unknown>;
  removable?(row: Row): boolean;
  /** What follows from deleting one. */
  consequence: string;
  children?: ReactNode;
}

/** A page that lists records, and lets an Op add, edit and delete them. */
export function RecordsPage<Data, Row>(props: Props<Data, Row>): ReactNode {
  const { noun, title, nameOf, edit, removable } = props;
  const mayChange = useMay("Op");
  const searching = useAddress().query.has("q");
  const [open, setOpen] = useState<{ doing: "add" } | { doing: "edit" | "delete"; row: Row }>();
  const close = (): void => setOpen(undefined);
  const actions: Column<Row> = {
    name: "Actions",
    kind: "actions",
    cell: (row) => (
      <>
        {edit && (
          <IconButton icon={Pencil} label={`Edit ${nameOf(row)}`} onClick={() => setOpen({ doing: "edit", row })} />
        )}
        <IconButton
          icon={Trash2}
          label={`Delete ${nameOf(row)}`}
          disabled={removable?.(row) === false}
          onClick={() => setOpen({ doing: "delete", row })}
        />
      </>
    ),
  };
  const tools = (
    <>
      {props.search}
      {mayChange && (
        <button type="button" className="button primary" onClick={() => setOpen({ doing: "add" })}>
          <Plus />
          Add {noun}
        </button>
      )}
    </>
  );
  const saved = (): void => toast(`Saved the ${noun}`);
  return (
    <Page title={title} about={props.about} tools={tools}>
      <div className="card">
        <Loaded query={props.query}>
          {(data) => (
            <>
              {props.rowsOf(data).length === 0 ? (
                <Empty icon={props.icon} title={searching ? `No ${noun} matches` : `No ${noun}s yet`} />
              ) : (
                <Table
                  label={title}
                  rows={props.rowsOf(data)}
                  keyOf={nameOf}
                  columns={[...props.columns, mayChange && actions]}
                />
              )}
              <Pager total={props.totalOf?.(data) ?? 0} />
            </>
          )}
        </Loaded>
      </div>
      {props.children}
      {open?.doing === "add" && (
        <FormDialog title={`Add a ${noun}`} verb="Add" onSubmit={(form) => props.add(form).then(saved)} onClose={close}>
          {props.fields(undefined)}
        </FormDialog>
      )}
      {open?.doing === "edit" && edit && (
        <FormDialog
          title={`Edit ${nameOf(open.row)}`}
          verb="Save"
          onSubmit={(form) => edit(form, open.row).then(saved)}
          onClose={close}
        >
          {props.fields(open.row)}
        </FormDialog>
      )}
      {open?.doing === "delete" && (
        <FormDialog
          title={`Delete ${nameOf(open.row)}?`}
          verb="Delete"
          danger
          onSubmit={() => props.remove(open.row)}
          onClose={close}
        >
          <p>{props.consequence}</p>
        </FormDialog>
      )}
    </Page>
  );
}

export function Named({ name, description }: { name: string; description: string | null }): ReactNode {
  return (
    <>
      <div className="name">{name}</div>
      {description && <small className="muted">{description}</small>}
    </>
  );
}
