import { expect, it } from "vitest";
import { openPool } from "../support/pool.ts";

const PASSWORD = `p@ss wörd/"&'1`;
const services: any = {
  variable: async (key: string) => `value of ${key}`,
  connection: async () => ({ login: "etl", password: PASSWORD, extra: { api_key: "extra-key", region: "eu-west" } }),
};

it("masks a secret in the log however it is printed", async () => {
  const { run } = await openPool(
    `d.task("t", async ({ connection, variable }) => {
      const { password, extra } = await connection("db");
      console.log(password, encodeURIComponent(password), String(new URLSearchParams({ password })));
      console.log(JSON.stringify(extra), JSON.stringify(password), [password]);
      console.log(Buffer.from("etl:" + password).toString("base64"), await variable("slack_token"), await variable("day"));
      cp.execFileSync("echo", [password], { stdio: "inherit" });
      // Far enough apart to be stored as two chunks, and cut in the middle of a character.
      process.stdout.write(Buffer.from(password).subarray(0, 7));
      await sleep(120);
      process.stdout.write(Buffer.from(password).subarray(7));
    });`,
    { services },
  );
  expect((await run("t")).log.split("\n")).toEqual([
    "*** *** password=***",
    '{"api_key":"***","region":"eu-west"} "***" [ `***` ]',
    "*** *** value of day",
    "***",
    "***",
  ]);
});

it("masks errors and reasons, but not the data that is passed on", async () => {
  const { run } = await openPool(
    `import { SkipTask } from "millrace";
    const secret = async (ctx) => (await ctx.connection("db")).password;
    d.task("fail", { retryPolicy: (e) => ({ action: "fail", reason: e.message }) }, async (ctx) => {
      throw new Error("refused " + await secret(ctx));
    });
    d.task("skip", async (ctx) => { throw new SkipTask(await secret(ctx)); });
    d.task("give", secret);`,
    { services },
  );
  const failed = await run("fail");
  expect(failed.outcome).toMatchObject({ error: { message: "refused ***" }, decision: { reason: "refused ***" } });
  expect(JSON.stringify(failed)).not.toContain("wörd");
  expect((await run("skip")).outcome.reason).toBe("***");
  expect((await run("give")).output).toBe(PASSWORD);
});

it("gives tasks none of Millrace's own secrets, and masks them if a task finds them", async () => {
  const env = {
    MILLRACE_DATABASE_URL: "postgres://millrace:db-p%40ssword@db/millrace",
    MILLRACE_REDIS_URL: "redis://:redis-password@redis",
    MILLRACE_SECRET_KEY: "the-encryption-key",
    MILLRACE_CONN_DB: "postgres://u:conn-password@db",
    AWS_REGION: "eu-west-1",
  };
  const { run } = await openPool(
    `d.task("t", () => { console.log("db-p@ssword redis-password the-encryption-key"); return { ...process.env }; });`,
    { env },
  );
  const { output, log } = await run("t");
  expect(Object.keys(env).filter((name) => name in output)).toEqual(["AWS_REGION"]);
  expect(log).toBe("*** *** ***\n");
});

it("masks a conf's sensitive fields in its tries' logs, errors and rendered fields, and then forgets them", async () => {
  const { run } = await openPool(
    `d.shell("t", "echo {{ params.db.password }} {{ params.region }}; exit 1");
    d.task("other", () => console.log("hunter22"));`,
  );
  const failed = await run("t", { conf: { region: "eu-west", db: { password: "hunter22" } } });
  expect(failed.log).toContain("*** eu-west\n");
  expect(failed.notes?.rendered?.script).toContain("***");
  expect(JSON.stringify(failed)).not.toContain("hunter22");
  expect((await run("other")).log).toBe("hunter22\n");
});
