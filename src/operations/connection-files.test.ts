import fc from "fast-check";
import { expect, test } from "vitest";
import { parseConnectionFile } from "./connection-files.ts";
import { connectionFields, connectionUri, parseConnection } from "./connection-formats.ts";

test("a connection comes back from its URI and from its fields", () => {
  const text = fc.option(fc.string({ unit: "grapheme", minLength: 1 }));
  const extra = fc.option(
    fc.dictionary(fc.stringMatching(/^[a-z]+$/), fc.oneof(fc.string(), fc.nat()), { minKeys: 1 }),
  );
  const parts = fc.record({
    host: text,
    schema: text,
    login: text,
    password: text,
    port: fc.option(fc.nat(65_535)),
    extra,
  });
  fc.assert(
    fc.property(parts, (fields) => {
      const connection = { connId: "c", connType: "google_cloud", description: null, ...fields };
      expect(parseConnection("c", connectionUri(connection))).toEqual(connection);
      expect(parseConnection("c", connectionFields(connection))).toEqual(connection);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test.each([
  ["env", 'export AIRFLOW_CONN_DB="postgresql://etl:012345@host:5432"', "012345"],
  ["env", 'db = {"conn_type": "postgres", "host": "host", "port": 5432, "password": "a #b"}', "a #b"],
  ["yaml", "db:\n  conn_type: postgres\n  host: host\n  port: 5432\n  password: 012345", "012345"],
  ["yaml", "db:\n  <<: {conn_type: postgres, host: host}\n  port: '5432'\n  password: 1e3", "1e3"],
  ["yaml", "db:\n  uri: postgres://host:5432\n  password: True", "True"],
  ["yaml", "db: {conn_type: Postgres, host: host, port: 5432, password: no}", "no"],
  ["json", '{"db": "postgres://etl:a%2Fb@host:5432"}', "a/b"],
] as const)("reads %s: %s", async (format, text, password) => {
  const [connection] = await parseConnectionFile(text, "file", format);
  expect(connection).toMatchObject({ connId: "db", connType: "postgres", host: "host", port: 5432, password });
});

test.each([
  ["env", "\npostgres://etl:hunter2@host?a=b", /file:2 is not a line like/],
  ["env", "db=http://a\ndb=http://hunter2@b", /file:2 defines "db" a second time/],
  ["env", "db=postgres://etl:hunter2#x@host", /# as %23/],
  ["yaml", "db:\n  password: hunter2: x", /file:2 is not valid YAML/],
  ["yaml", "db:\n  password: *hunter2", /in quotes/],
  ["yaml", "db:\n  password: !hunter2", /in quotes/],
  ["yaml", "db:\n  pasword: hunter2", /Did you mean "password"/],
  ["yaml", "\n", /is empty/],
  ["json", '{"db": {"password": hunter2}}', /not valid JSON/],
] as const)("refuses %s without quoting the secret: %s", async (format, text, message) => {
  const error = await parseConnectionFile(text, "file", format).catch((thrown) => thrown);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain("hunter2");
});
