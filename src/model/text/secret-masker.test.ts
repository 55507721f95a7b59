import { expect, test } from "vitest";
import { SecretMasker } from "./secret-masker.ts";

test("a secret that was cut short with its text is still masked", () => {
  const masker = new SecretMasker();
  masker.add("correct-horse-battery");
  expect(masker.mask("key correct-horse-b… (6 more characters), corr…")).toBe("key ***… (6 more characters), corr…");
});
