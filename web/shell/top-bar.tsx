import { CircleUser, Globe, LogOut } from "lucide-react";
import { type ReactNode, useState } from "react";
import { mayAct } from "../../src/model/accounts.ts";
import { switchSession, useAction, useSession } from "../api/hooks.ts";
import { request } from "../api/request.ts";
import logo from "../logo.svg";
import { SelectField } from "../parts/controls.tsx";
import { Link, useAddress } from "../parts/router.tsx";
import { preference, useSignal } from "../parts/signal.ts";
import { chosenZone } from "../parts/time.tsx";
import { toastError } from "../parts/toast.tsx";
import { PAGES } from "./pages.ts";

const theme = preference("theme", "system");
const applyTheme = (): void => document.documentElement.setAttribute("data-theme", theme.get());
theme.subscribe(applyTheme);
applyTheme();

const SHORTCUTS = {
  "/": "Search",
  Arrows: "Move in the grid",
  Enter: "Open",
  Space: "Fold or unfold",
  c: "Clear",
  m: "Mark",
  Esc: "Close",
};

/** On a phone the links scroll sideways. */
function reveal(link: HTMLElement | null): void {
  link?.parentElement?.scrollTo(link.offsetLeft - 120, 0);
}

export function TopBar(): ReactNode {
  const { user, version = "" } = useSession().data ?? {};
  const [section = ""] = useAddress().path;
  const signOut = useAction(async () => {
    await request("DELETE /ui/session", {});
    switchSession({ user: null, version });
  });
  const chosenTheme = useSignal(theme);
  if (!user) return null;
  return (
    <header className="top-bar">
      <Link to="./" className="brand">
        <img src={logo} alt="" width={22} height={22} />
        Millrace
      </Link>
      <nav aria-label="Pages">
        {PAGES.filter(({ role }) => mayAct(user.role, role)).map(({ path, name }) => (
          <Link
            key={path}
            to={`./${path}`}
            {...(path === (section === "dags" ? "" : section) && { "aria-current": "page", ref: reveal })}
          >
            {name}
          </Link>
        ))}
      </nav>
      <ZoneSwitch />
      <button type="button" className="button quiet" popoverTarget="account">
        <CircleUser />
        <span className="clipped">{user.username}</span>
      </button>
      <div id="account" className="menu" popover="auto">
        <p>
          <strong>{user.username}</strong> <span className="tag">{user.role}</span>
        </p>
        <SelectField label="Theme" value={chosenTheme} onChange={({ target }) => theme.set(target.value)}>
          <option value="system">As the system</option>
          <option value="light">Light</option>
          <option value="dark">Dark</option>
        </SelectField>
        <dl className="shortcuts">
          {Object.entries(SHORTCUTS).map(([key, effect]) => (
            <div key={key}>
              <dt>{effect}</dt>
              <dd>
                <kbd>{key}</kbd>
              </dd>
            </div>
          ))}
        </dl>
        <button type="button" className="button" onClick={() => signOut.mutate(undefined, toastError)}>
          <LogOut />
          Sign out
        </button>
        <small className="muted">Millrace {version}</small>
      </div>
    </header>
  );
}

function ZoneSwitch(): ReactNode {
  const zone = useSignal(chosenZone);
  // Hundreds of options would slow every first paint.
  const [wanted, setWanted] = useState(false);
  const local = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = new Set(["UTC", local, ...(wanted ? Intl.supportedValuesOf("timeZone") : []), zone || "UTC"]);
  return (
    <label className="zone-switch" title="Time zone">
      <Globe />
      <select
        aria-label="Time zone"
        value={zone}
        onFocus={() => setWanted(true)}
        onPointerEnter={() => setWanted(true)}
        onChange={({ target }) => chosenZone.set(target.value)}
      >
        <option value="">DAG's zone</option>
        {[...zones].map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </label>
  );
}
