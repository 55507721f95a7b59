import "./shell.css";
import { Compass, Lock, Unplug } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useMay, useSession } from "../api/hooks.ts";
import { connected, followChanges } from "../api/live.ts";
import { DagPage } from "../dag/dag-page.tsx";
import { Boundary } from "../parts/boundary.tsx";
import { Empty, Loaded } from "../parts/feedback.tsx";
import { Link, useAddress } from "../parts/router.tsx";
import { useShortcut } from "../parts/shortcut.ts";
import { useSignal } from "../parts/signal.ts";
import { Toast } from "../parts/toast.tsx";
import { PAGES } from "./pages.ts";
import { SignIn } from "./sign-in.tsx";
import { TopBar } from "./top-bar.tsx";

export function App(): ReactNode {
  const signingIn = useAddress().path[0] === "sign-in";
  // Any address shows the form in place, so that a link from an alert survives signing in.
  return <Loaded query={useSession()}>{({ user }) => (user === null || signingIn ? <SignIn /> : <Shell />)}</Loaded>;
}

function Shell(): ReactNode {
  useEffect(followChanges, []);
  useShortcut("/", () => [...document.querySelectorAll<HTMLElement>("input[type=search]")].at(-1)?.focus());
  const [section, dagId] = useAddress().path;
  return (
    <div className="shell">
      <TopBar />
      <main>
        {!useSignal(connected) && (
          <div className="disconnected" role="alert">
            <Unplug />
            Disconnected from the server, so this page may be out of date. Reconnecting…
          </div>
        )}
        <Boundary key={`${section}/${dagId}`}>
          {section === "dags" && dagId !== undefined ? <DagPage dagId={dagId} /> : <PlainPage path={section ?? ""} />}
        </Boundary>
      </main>
      <Toast />
    </div>
  );
}

function PlainPage({ path }: { path: string }): ReactNode {
  const page = PAGES.find((page) => page.path === (path === "dags" ? "" : path));
  const allowed = useMay(page?.role ?? "Viewer");
  if (page === undefined) {
    return (
      <Empty icon={Compass} title="There is no such page">
        <Link to="./">Go to the DAGs</Link>
      </Empty>
    );
  }
  if (allowed) return <page.View />;
  return (
    <Empty icon={Lock} title={`This page needs the ${page.role} role`}>
      An Admin can give it to you.
    </Empty>
  );
}
