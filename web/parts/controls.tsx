import { Copy, type LucideIcon, Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import { Link, setQuery, useAddress } from "./router.tsx";
import { toast } from "./toast.tsx";

export function IconButton({
  icon: Icon,
  label,
  ...rest
}: { icon: LucideIcon; label: string } & ComponentProps<"button">): ReactNode {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  // Browsers offer the clipboard only on HTTPS and localhost.
  if (!isSecureContext) return null;
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(text).then(
      () => toast("Copied"),
      () => toast("The browser did not allow copying."),
    );
  return <IconButton icon={Copy} label={label} onClick={copy} />;
}

export function SearchBox({ label, ...rest }: { label: string } & ComponentProps<"input">): ReactNode {
  return (
    <label className="search">
      <Search />
      <input type="search" aria-label={label} placeholder={label} spellCheck={false} {...rest} />
    </label>
  );
}

/** A search that lives in the address. */
export function QuerySearch({ name = "q", label }: { name?: string; label: string }): ReactNode {
  const value = useAddress().query.get(name) ?? "";
  return (
    <SearchBox label={label} value={value} onChange={({ target }) => setQuery({ [name]: target.value, page: null })} />
  );
}

/** A filter that lives in the address. `options` are values with their labels. */
export function QuerySelect(props: { name: string; label: string; all: string; options: string[][] }): ReactNode {
  return (
    <select
      aria-label={props.label}
      value={useAddress().query.get(props.name) ?? ""}
      onChange={({ target }) => setQuery({ [props.name]: target.value, page: null })}
    >
      <option value="">{props.all}</option>
      {props.options.map(([value, label = value]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function Tabs(props: { label: string; tabs: { name: ReactNode; to: string; current: boolean }[] }): ReactNode {
  return (
    <nav className="tabs" aria-label={props.label}>
      {props.tabs.map(({ name, to, current }) => (
        <Link key={to} to={to} aria-current={current ? "page" : undefined}>
          {name}
        </Link>
      ))}
    </nav>
  );
}

interface ControlProps {
  id: string;
  "aria-describedby": string | undefined;
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
}

export function Field({ label, hint, children }: FieldProps & { children(props: ControlProps): ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function TextField({ label, hint, ...rest }: FieldProps & ComponentProps<"input">): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(props) => <input autoComplete="off" spellCheck={false} {...props} {...rest} />}
    </Field>
  );
}

export function CodeField({ label, hint, ...rest }: FieldProps & ComponentProps<"textarea">): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(props) => <textarea rows={3} spellCheck={false} {...props} {...rest} />}
    </Field>
  );
}

export function SelectField({ label, hint, ...rest }: FieldProps & ComponentProps<"select">): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(props) => <select {...props} {...rest} />}
    </Field>
  );
}

export function Checkbox({ label, ...rest }: { label: string } & ComponentProps<"input">): ReactNode {
  return (
    <label className="checkbox">
      <input type="checkbox" {...rest} />
      {label}
    </label>
  );
}
