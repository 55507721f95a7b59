import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { useAction } from "../api/hooks.ts";
import { IconButton } from "./controls.tsx";
import { Refusal } from "./feedback.tsx";

interface Props {
  title: string;
  /** The submit button's label. */
  verb: string;
  danger?: boolean;
  disabled?: boolean;
  /** Sits where it is rendered, and leaves the rest of the page in use. */
  docked?: boolean;
  /** What it throws is shown, and the form stays as it is. */
  onSubmit(form: FormData): Promise<unknown>;
  onChange?(form: FormData): void;
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function FormDialog({ title, verb, danger, disabled, docked, ...props }: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const action = useAction(props.onSubmit);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.[docked ? "show" : "showModal"]();
    element?.querySelector<HTMLElement>(".dialog-body :is(input, select, textarea):not([readonly])")?.focus();
    // Closing gives the focus back to where it was.
    return () => element?.close();
  }, [docked]);
  return (
    <dialog ref={dialog} className={docked ? "docked" : "modal"} aria-labelledby={titleId} onCancel={props.onClose}>
      <form
        onChange={({ currentTarget }) => props.onChange?.(new FormData(currentTarget))}
        onSubmit={(event) => {
          event.preventDefault();
          action.mutate(new FormData(event.currentTarget), { onSuccess: props.onClose });
        }}
      >
        <div className="dialog-head">
          <h2 id={titleId}>{title}</h2>
          <IconButton icon={X} label="Close" onClick={props.onClose} />
        </div>
        <div className="dialog-body">{props.children}</div>
        <div className="dialog-foot">
          <Refusal error={action.error} />
          <button type="button" className="button" onClick={props.onClose}>
            Cancel
          </button>
          <button
            type="submit"
            className={danger ? "button danger" : "button primary"}
            disabled={disabled || action.isPending}
          >
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}

export const textOf = (form: FormData, name: string): string => String(form.get(name) ?? "");
