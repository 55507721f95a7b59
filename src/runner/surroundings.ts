/** Notices when user code changes `process.env` or the working directory, which the next try would inherit. */
export function watchSurroundings(): { takeChanged(): boolean } {
  let changed = false;
  // Comparing the whole environment would cost more than a quick task does.
  let env = new Proxy(process.env, {
    set(target, name, value) {
      changed ||= Reflect.get(target, name) !== value;
      return Reflect.set(target, name, value);
    },
    defineProperty(target, name, descriptor) {
      changed = true;
      return Reflect.defineProperty(target, name, descriptor);
    },
    deleteProperty(target, name) {
      changed ||= name in target;
      return Reflect.deleteProperty(target, name);
    },
  });
  process.env = env;
  const { loadEnvFile } = process;
  process.loadEnvFile = (path) => {
    changed = true;
    loadEnvFile(path);
  };
  let cwd = currentFolder();

  return {
    takeChanged() {
      const result = changed || process.env !== env || currentFolder() !== cwd;
      if (result) [changed, env, cwd] = [false, process.env, currentFolder()];
      return result;
    },
  };
}

/** A task may move into a folder and then remove it. */
function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    return "";
  }
}
