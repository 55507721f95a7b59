import { snakeCase } from "../../model/text/snake-case.ts";
import { type Origin, valueAt } from "../definition.ts";
import type { DataFile, Path } from "./data-file.ts";

/** The user's own keys, such as `MY_VAR`, stay as they are. */
const spell = (name: string): string => (/^[a-z]+([A-Z][a-z]+)+$/.test(name) ? snakeCase(name) : name);

/** Finds the SDK's options in the mapping at `base`. `keys` renames a first step; its `""` is for the whole. */
export function originAt(data: DataFile, base: Path, keys: Record<string, string> = {}): Origin {
  return {
    spell: (name) => (name === "body" ? (keys.body ?? name) : spell(name)),
    locate([first = "", ...rest]) {
      const path = [...base];
      // A step that YAML leaves out, such as a policy's `rules`, is passed over.
      for (const step of [Object.hasOwn(keys, first) ? (keys[String(first)] as string) : first, ...rest]) {
        const holder = Object(valueAt(data.value, path));
        const key = [step, spell(String(step))].find((name) => Object.hasOwn(holder, name));
        if (key !== undefined) path.push(key);
      }
      return data.locate(path);
    },
  };
}
