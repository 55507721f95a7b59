import type { AssetCondition } from "../model/spec.ts";

export function assetsIn(condition: AssetCondition): string[] {
  if ("asset" in condition) return [condition.asset];
  return ("allOf" in condition ? condition.allOf : condition.anyOf).flatMap(assetsIn);
}

export function isMet(condition: AssetCondition, updated: ReadonlySet<string>): boolean {
  if ("asset" in condition) return updated.has(condition.asset);
  const met = (part: AssetCondition): boolean => isMet(part, updated);
  return "allOf" in condition ? condition.allOf.every(met) : condition.anyOf.some(met);
}
