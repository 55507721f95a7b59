import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect } from "vitest";
import { chromiumPath, launchBrowser, openPage, signIn } from "../support/browser.ts";
import { eventually, Project, type Running } from "../support/project.ts";

const skipped = chromiumPath === undefined && process.env.CI !== "true";
if (skipped) console.warn("SKIPPING the web UI's tests: Chromium is not on PATH. Install it, or set CHROMIUM_PATH.");

export const describeInBrowser = describe.skipIf(skipped);

/** A real `millrace start`, and a page in which its first Admin is signed in. */
export class Site {
  project!: Project;
  server!: Running;
  url!: string;
  page!: Page;
  #browser!: Browser;
  readonly #problems: string[][] = [];

  /** The tests of one suite share it. Each fails if the console shows an error that it has not taken. */
  constructor(files: Record<string, string>, prepare?: (project: Project) => Promise<unknown>) {
    beforeAll(async () => {
      this.project = new Project(files);
      this.project.env.SIGNALS = this.project.dir;
      [this.#browser] = await Promise.all([launchBrowser(), prepare?.(this.project)]);
      await this.start();
      this.page = await this.newPage();
      await signIn(this.page, { link: (await this.server.says(/http\S+#token=\S+/))[0] });
    });
    afterEach(() => expect(this.takeProblems()).toEqual([]));
    afterAll(() => Promise.all([this.#browser?.close(), this.project.remove()]));
  }

  /** On the same port, when it has run before. */
  async start(): Promise<void> {
    this.server = this.project.spawn(["start", "--port", this.url ? new URL(this.url).port : "0"]);
    this.url = (await this.server.says(/Millrace is at (\S+)\n/))[1]!;
    await this.server.says(/The scheduler is running/);
  }

  async newPage(options?: BrowserContextOptions): Promise<Page> {
    const { page, problems } = await openPage(this.#browser, this.url, options);
    page.setDefaultTimeout(60_000);
    this.#problems.push(problems);
    return page;
  }

  takeProblems(): string[] {
    return this.#problems.flatMap((problems) => problems.splice(0));
  }
}

/** By its label, such as `load, 2026-03-14: failed`, or by the start of it. */
export const cell = (page: Page, label: string): Locator => page.locator(`[role=gridcell][aria-label^="${label}"]`);

export const runHeader = (page: Page, label: string): Locator =>
  page.locator(`[role=columnheader][aria-label^="Run ${label}"]`);

export const button = (within: Page | Locator, name: string): Locator =>
  within.getByRole("button", { name, exact: true });

export const link = (within: Page | Locator, name: string): Locator => within.getByRole("link", { name, exact: true });

/** Waits until some text shows. */
export const shows = (within: Page | Locator, text: string | RegExp): Promise<void> =>
  within.getByText(text).first().waitFor();

/** Waits until `look` gives `value`. */
export const becomes = (look: () => Promise<unknown>, value: unknown): Promise<unknown> =>
  eventually(async () => {
    expect(await look()).toEqual(value);
    return true;
  });
