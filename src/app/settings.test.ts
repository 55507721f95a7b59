import { expect, test } from "vitest";
import { baseUrlOf, readSettings } from "./settings.ts";

test("a flag comes before its variable, and an empty variable counts as unset", () => {
  const settings = readSettings({ port: "1" }, { MILLRACE_PORT: "2", MILLRACE_HOST: "::1", MILLRACE_PARALLELISM: " " });
  expect(settings).toMatchObject({ port: 1, parallelism: 32, loadTimeoutMs: 30_000, databaseUrl: undefined });
  expect(baseUrlOf(settings)).toBe("http://[::1]:1");
});

test.each([
  [{ MILLRACE_PARALLELISM: "0" }, 'MILLRACE_PARALLELISM: "0" is not a whole number of 1 or more.'],
  [{ MILLRACE_EXECUTOR: "bulmq" }, 'Did you mean "bullmq"?'],
  [{ MILLRACE_DATABASE_URL: "mysql://me:hunter2@host" }, "MILLRACE_DATABASE_URL: that is not a URL like postgres://"],
])("refuses %o", (env, message) => {
  expect(() => readSettings({}, env)).toThrow(message);
});

test.each(["hun#ter", "hun/ter", "12/hunter", "12?hunter", "12#hunter"])(
  "refuses the raw password %s unquoted",
  (password) => {
    for (const env of [
      { MILLRACE_DATABASE_URL: `postgres://me:${password}@host/db` },
      { MILLRACE_REDIS_URL: `redis://me:${password}@host` },
    ]) {
      expect(() => readSettings({}, env)).toThrow(/^(?!.*hun).*write \/ as %2F/);
    }
  },
);

test.each(["postgres://me:p@ss%2F@host/db", "postgres:///db?host=/run/postgresql&user=me@site"])("takes %s", (url) => {
  expect(readSettings({}, { MILLRACE_DATABASE_URL: url }).databaseUrl).toBe(url);
});
