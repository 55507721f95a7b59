import { useEffect, useEffectEvent } from "react";

/** Acts on a key, unless someone is typing or a modal dialog is open. */
export function useShortcut(key: string, act: () => void): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== key || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    const typing = (event.target as Element).closest("input:not([type=checkbox], [type=radio]), textarea, select");
    if (typing || document.querySelector(":modal")) return;
    event.preventDefault();
    act();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
