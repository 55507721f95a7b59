import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["src/**/*.test.ts", "test/**/*.test.ts", "web/**/*.test.ts"],
    // Many tests mostly wait for other processes, so the default of one worker fewer than cores leaves the machine idle.
    maxWorkers: "150%",
    // Tests await events, so these only end one that hangs; a loaded machine must not reach them.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
