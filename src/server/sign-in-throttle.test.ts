import { expect, test } from "vitest";
import { systemClock } from "../model/time/clock.ts";
import { SignInThrottle } from "./sign-in-throttle.ts";

function throttled() {
  const time = { now: 0 };
  const throttle = new SignInThrottle({ ...systemClock, monotonic: () => time.now });
  const attempt = (address: string, username: string, right = false) =>
    throttle.attempt(address, username, async () => right || undefined).catch((error) => error.status);
  return { time, attempt };
}

test("ten failures hold one account at one address, for five minutes", async () => {
  const { time, attempt } = throttled();
  for (let count = 0; count < 20; count++) expect(await attempt("here", "ops", true)).toBe(true);
  for (let count = 0; count < 10; count++) expect(await attempt("here", "ops")).toBeUndefined();
  expect([
    await attempt("here", "ops", true),
    await attempt("here", "bot", true),
    await attempt("there", "ops", true),
  ]).toEqual([429, true, true]);
  time.now = 300_000;
  expect(await attempt("here", "ops", true)).toBe(true);
});

test("a hundred failures hold every account at that address", async () => {
  const { attempt } = throttled();
  for (let count = 0; count < 100; count++) await attempt("here", `user${count}`);
  expect(await attempt("here", "ops", true)).toBe(429);
});
