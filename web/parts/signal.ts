import { useSyncExternalStore } from "react";

/** A value outside React that components can follow. */
export interface Signal<T> {
  get(): T;
  set(value: T): void;
  subscribe(listener: () => void): () => void;
}

export function signal<T>(initial: T): Signal<T> {
  let value = initial;
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** A choice that this browser remembers. */
export function preference(name: string, initial: string): Signal<string> {
  const key = `millrace.${name}`;
  const choice = signal(localStorage.getItem(key) ?? initial);
  choice.subscribe(() => localStorage.setItem(key, choice.get()));
  return choice;
}

export function useSignal<T>({ subscribe, get }: Signal<T>): T {
  return useSyncExternalStore(subscribe, get);
}
