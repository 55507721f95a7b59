import { Flag, RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import { ClearDialog } from "../actions/clear-dialog.tsx";
import { MarkDialog } from "../actions/mark-dialog.tsx";
import type { Subject } from "../actions/plan.tsx";
import { useMay } from "../api/hooks.ts";
import { Tabs } from "../parts/controls.tsx";
import { Link, navigate, useAddress, withQuery } from "../parts/router.tsx";
import { useShortcut } from "../parts/shortcut.ts";

export function PanelHead({ title, children }: { title: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="panel-head">
      <h2>{title}</h2>
      <div className="panel-facts">{children}</div>
    </div>
  );
}

/** Clear and Mark, for those who may, with their dialogs. */
export function Actions(props: { subject: Subject; children?: ReactNode }): ReactNode {
  return useMay("Op") && <AllowedActions {...props} />;
}

function AllowedActions({ subject, children }: { subject: Subject; children?: ReactNode }): ReactNode {
  const doing = useAddress().query.get("do");
  useShortcut("c", () => navigate(withQuery({ do: "clear" })));
  useShortcut("m", () => navigate(withQuery({ do: "mark" })));
  return (
    <div className="tools panel-actions">
      <Link className="button primary" to={withQuery({ do: "clear" })}>
        <RotateCcw />
        Clear
      </Link>
      <Link className="button" to={withQuery({ do: "mark" })}>
        <Flag />
        Mark
      </Link>
      {children}
      {doing === "clear" && <ClearDialog subject={subject} />}
      {doing === "mark" && <MarkDialog subject={subject} />}
    </div>
  );
}

/** Shows the tab that the address names, or the first. One that is false does not apply here. */
export function PanelTabs({ tabs, beside }: { tabs: Record<string, ReactNode>; beside?: ReactNode }): ReactNode {
  const wanted = useAddress().query.get("tab");
  const names = Object.keys(tabs).filter((name) => tabs[name]);
  const shown = names.find((name) => name.toLowerCase() === wanted) ?? names[0] ?? "";
  return (
    <>
      <div className="panel-tabs">
        <Tabs
          label="Panel"
          tabs={names.map((name) => ({ name, to: withQuery({ tab: name.toLowerCase() }), current: name === shown }))}
        />
        {beside}
      </div>
      {tabs[shown]}
    </>
  );
}
