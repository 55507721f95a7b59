import { expect, test } from "vitest";
import type { Store } from "../../src/model/store.ts";
import { AWKWARD, commit, LEADER, log, logText } from "./samples.ts";

export const LOG_KEEP_BYTES = 100_000;

export function serviceSuite(open: () => Promise<Store>): void {
  test("variables and connections come back exactly, and apart", async () => {
    const store = await open();
    const variable = (key: string, value = AWKWARD) => ({ key, value, description: null });
    const connection = { connId: "a", connType: "http", password: AWKWARD } as any;
    await Promise.all([
      store.variables.put([variable("b"), variable("a", "old"), variable("a")]),
      store.variables.put([variable(AWKWARD)]),
      store.connections.put([connection]),
    ]);
    expect(await store.variables.list()).toEqual([variable("a"), variable(AWKWARD), variable("b")]);
    expect([await store.variables.remove("a"), await store.variables.remove("a")]).toEqual([true, false]);
    expect(await store.variables.get("a")).toBeUndefined();
    expect(await store.connections.get("a")).toEqual(connection);
  });

  test("a log keeps the order of its appends, and is paged between characters", async () => {
    const store = await open();
    const parts = ["first\0\n", "🌊".repeat(40_000), "last\n"];
    for (const part of parts) void log(store, 1, part);
    void log(store, 1, "another task", "b");
    await store.logs.flush();
    await log(store, 1, "later");
    const key = { runKey: 1, taskId: "a", mapIndex: -1, tryNumber: 1 };
    const pages: string[] = [];
    let page = { cursor: 0, more: true, bytes: new Uint8Array() as Uint8Array };
    while (page.more) {
      page = await store.logs.read(key, page.cursor, 1000);
      pages.push(Buffer.from(page.bytes).toString());
    }
    expect(pages.length).toBeGreaterThan(2);
    expect(pages.join("")).toBe(`${parts.join("")}later`);
    expect(await store.logs.read(key, page.cursor, 1000)).toMatchObject({ cursor: page.cursor, more: false });
  });

  test("a log past its limit keeps both ends, and says what is missing", async () => {
    const store = await open();
    for (const letter of "abcdefghij") await log(store, 1, letter.repeat(LOG_KEEP_BYTES / 2));
    const text = (await logText(store, 1)).replace(/([a-j])\1{49999}/g, "$1");
    expect(text).toBe("ab\n[300000 bytes were dropped here: see MILLRACE_LOG_KEEP_BYTES]\nij");
  });

  test("there is one leader at a time", async () => {
    const store = await open();
    expect(await store.leader()).toEqual(LEADER);
    expect(await store.tryLead({ ...LEADER, pid: 2 })).toBeUndefined();
    expect(await store.leader()).toEqual(LEADER);
  });

  test("commands and replies are hinted", async () => {
    const store = await open();
    // A hint sent before the listening has begun may be lost, so it is sent until one arrives.
    const heard = new Set<string>();
    for (const hint of ["commands", "replies"] as const) store.onHint(hint, () => heard.add(hint));
    const send = async () => {
      await store.commands.enqueue({ id: "1", actor: "ops", command: { type: "reload" } }, 1);
      await commit(store, { replies: [{ id: "1", reply: { result: null }, at: 1 }] });
      return heard.size;
    };
    await expect.poll(send, { timeout: 60_000 }).toBe(2);
  });
}
