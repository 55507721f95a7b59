import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./project.ts";

export interface Block {
  language: string;
  text: string;
  /** Of the opening fence. */
  line: number;
}

const FENCED = /^```(\w*)\n([\s\S]*?)^```$/gm;

export function pagesIn(folder: string): string[] {
  return readdirSync(join(ROOT, folder)).flatMap((name) => (name.endsWith(".md") ? [join(folder, name)] : []));
}

export const textOf = (page: string) => readFileSync(join(ROOT, page), "utf8");
const proseOf = (page: string) => textOf(page).replace(FENCED, "");

export function blocksOf(page: string): Block[] {
  return Array.from(textOf(page).matchAll(FENCED), ({ 1: language, 2: text, index, input }) => ({
    language,
    text,
    line: input.slice(0, index).split("\n").length,
  }));
}

export function linksOf(page: string): string[] {
  const prose = proseOf(page).replace(/`[^`\n]*`/g, "");
  return Array.from(prose.matchAll(/\]\(([^)\s]+)/g), ([, target]) => target);
}

/** As GitHub makes them from headings. */
export function anchorsOf(page: string): string[] {
  return Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}
