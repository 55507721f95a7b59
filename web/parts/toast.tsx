import type { ReactNode } from "react";
import { signal, useSignal } from "./signal.ts";

const SHOWN_MS = 5000;
const message = signal("");
let timer: number | undefined;

export function toast(text: string): void {
  message.set(text);
  clearTimeout(timer);
  timer = window.setTimeout(() => message.set(""), SHOWN_MS);
}

export const toastError = { onError: (error: Error): void => toast(error.message) };

export function Toast(): ReactNode {
  const text = useSignal(message);
  return <output className="toast">{text && <span>{text}</span>}</output>;
}
