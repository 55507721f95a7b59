import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UserError } from "../model/errors.ts";
import { SETTINGS, type Settings } from "./settings.ts";

function holdsProject(folder: string): boolean {
  const has = (name: string): boolean => existsSync(join(folder, name));
  return has(SETTINGS.dags.default) && (has(SETTINGS.home.default) || has("package.json"));
}

/** Below a project's root, the default paths would start a second installation that none of its tasks sees. */
export function refuseSubfolder({ dags }: Settings): void {
  if (dags !== resolve(SETTINGS.dags.default) || existsSync(dags)) return;
  for (let folder = process.cwd(); folder !== dirname(folder); folder = dirname(folder)) {
    if (holdsProject(folder))
      throw new UserError(`This folder is inside the project at ${folder}. Run millrace there.`);
  }
}
