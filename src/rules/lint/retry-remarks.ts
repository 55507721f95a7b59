import type { DagSpec, MatcherSpec, PolicyRuleSpec, PolicySpec, TaskSpec } from "../../model/spec.ts";
import { formatDuration } from "../../model/time/duration.ts";
import { listNames } from "../phrases.ts";
import { retryDelayMs } from "../try-ending.ts";
import type { Remark, Spell } from "./remark.ts";

/** The policies that are asked in turn: the rules of each, or null for a function. */
function linksOf(policy: PolicySpec | null): (PolicyRuleSpec[] | null)[] {
  if (policy === null) return [];
  if (policy.kind === "chain") return policy.policies.flatMap(linksOf);
  return [policy.kind === "rules" ? policy.rules : null];
}

const matchesAll = ({ kind, name }: MatcherSpec): boolean => kind !== "predicate" && name === "Error";

function covers(earlier: MatcherSpec, later: MatcherSpec): boolean {
  if (matchesAll(earlier)) return true;
  if (earlier.kind === "predicate" || later.kind === "predicate") return false;
  // A string also matches codes and names, which a class of that name does not.
  if (later.kind === "name") return earlier.kind === "name" && earlier.name === later.name;
  const lineage = [later.name, ...later.ancestors];
  if (earlier.kind === "name") return lineage.includes(earlier.name);
  return lineage.slice(-1 - earlier.ancestors.length).join() === [earlier.name, ...earlier.ancestors].join();
}

function ruleName({ action, exception }: PolicyRuleSpec): string {
  return `${action} rule for ${listNames(exception.map(({ name }) => name || "a predicate"))}`;
}

/** Each rule that is never reached, with a rule that takes its errors. */
function hiddenRules(links: ReturnType<typeof linksOf>): Map<PolicyRuleSpec, PolicyRuleSpec> {
  const hidden = new Map<PolicyRuleSpec, PolicyRuleSpec>();
  const decisive: PolicyRuleSpec[] = [];
  for (const rules of links) {
    const earlier = [...decisive];
    let passesOn = false;
    for (const rule of rules ?? []) {
      const takers = rule.exception.map((later) => earlier.find((e) => e.exception.some((m) => covers(m, later))));
      if (takers[0] !== undefined && !takers.includes(undefined)) hidden.set(rule, takers[0]);
      earlier.push(rule);
      // A `default` rule hands its errors to the next policy, past the rules below it.
      passesOn ||= rule.action === "default";
      if (!passesOn) decisive.push(rule);
    }
  }
  return hidden;
}

/** How many of its retries can start before `budgetMs` is over, if each try fails at once. */
function retriesThatFit(task: TaskSpec, rules: PolicyRuleSpec[], budgetMs: number): number {
  const askedMs = Math.min(...rules.map((rule) => (rule.action === "retry" ? rule.retryDelayMs : null) ?? Infinity));
  const waitMs = (used: number): number => Math.min(askedMs, retryDelayMs(task, used) * (1 - task.retryJitter));
  let leftMs = budgetMs;
  for (let used = 0; used < task.retries; used++) {
    if (waitMs(used) === waitMs(used + 1)) return Math.min(task.retries, used + Math.ceil(leftMs / waitMs(used)) - 1);
    leftMs -= waitMs(used);
    if (leftMs <= 0) return used;
  }
  return task.retries;
}

export function* retryRemarks(dag: DagSpec, task: TaskSpec, spell: Spell): Generator<Remark> {
  const about = { severity: "warning", task } as const;
  const links = linksOf(task.retryPolicy);
  const hidden = hiddenRules(links);
  for (const [rule, taker] of hidden) {
    const message = `has a ${ruleName(rule)} that is never reached: the ${ruleName(taker)} comes first and matches the same errors.`;
    yield { ...about, code: "hidden-retry-rule", message, fix: "Move it above that rule, or remove it." };
  }

  const rules = links.flatMap((link) => link ?? []).filter((rule) => !hidden.has(rule));
  if (rules.some(({ action, exception }) => action === "skip" && exception.some(matchesAll))) {
    const message = "has a skip rule for Error, which matches every error, so a bug or an outage gives a green run.";
    const fix = `Name the errors that mean "nothing to do". If its failure should not fail the run, use ${spell("allowFailure")}.`;
    yield { ...about, code: "skip-every-error", message, fix };
  }

  const retrying = rules.find(({ action }) => action === "retry");
  if (retrying !== undefined && task.retries === 0) {
    const message = `has a ${ruleName(retrying)} but no retries, so that error fails it at once.`;
    yield { ...about, code: "retry-without-retries", message, fix: "Give it retries, such as retries: 3." };
  }

  // A function may ask for any delay.
  if (dag.dagrunTimeoutMs === null || links.includes(null)) return;
  const isCleanup = task.kind === "teardown" || task.triggerRule === "all_done";
  const fitting = retriesThatFit(task, rules, dag.dagrunTimeoutMs * (isCleanup ? 2 : 1));
  if (fitting < task.retries) {
    const timeout = spell("dagrunTimeout");
    const message = `cannot use its retries: the waits between them leave time for ${fitting} of ${task.retries} within the ${timeout} of ${formatDuration(dag.dagrunTimeoutMs)}.`;
    const fix = `Shorten ${spell("retryDelay")}, lower retries, or raise ${timeout}.`;
    yield { ...about, code: "retries-exceed-timeout", message, fix };
  }
}
