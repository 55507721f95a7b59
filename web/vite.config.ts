import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** The server sends these copies as they are, so that it never compresses on the scheduler's thread. */
const gzipCopies: Plugin = {
  name: "gzip-copies",
  writeBundle({ dir = "" }) {
    for (const name of readdirSync(join(dir, "assets")).filter((name) => /\.(js|css)$/.test(name))) {
      const file = join(dir, "assets", name);
      writeFileSync(`${file}.gz`, gzipSync(readFileSync(file), { level: 9 }));
    }
  },
};

export default defineConfig({
  // Relative to the <base href> that the server adds, which carries a proxy's prefix.
  base: "./",
  plugins: [react(), gzipCopies],
  logLevel: "warn",
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    // The first versions with light-dark() and relative colours.
    target: ["chrome123", "firefox128", "safari18"],
    license: { fileName: "licenses.md" },
    // The content security policy allows no font in a data: URL.
    assetsInlineLimit: 0,
  },
});
