import { expect, it } from "vitest";
import { podVerdict } from "./pod-verdict.ts";

const task = (state: object) => ({ containerStatuses: [{ name: "task", image: "i", state }] });
const disrupted = { conditions: [{ type: "DisruptionTarget", status: "True", reason: "PreemptionByScheduler" }] };
const killed = { terminated: { exitCode: 137, reason: "Error" } };

it.each([
  ["evicted by its node", { phase: "Failed", reason: "Evicted", ...task(killed) }, /"lost".*Evicted.*"certain":true/],
  ["preempted", { phase: "Failed", ...disrupted, ...task(killed) }, /"lost".*Preemption.*"certain":true/],
  ["on a node that is gone", { phase: "Failed", ...disrupted, ...task({ running: {} }) }, /"lost".*"certain":false/],
  [
    "of which the kubelet lost track",
    {
      phase: "Failed",
      reason: "Evicted",
      ...task({ terminated: { exitCode: 137, reason: "ContainerStatusUnknown" } }),
    },
    /"lost".*"certain":false/,
  ],
  [
    "marked for an eviction that may not come",
    { phase: "Running", ...disrupted, ...task({ running: {} }) },
    /"pending"/,
  ],
  ["past its deadline", { phase: "Failed", reason: "DeadlineExceeded", ...task(killed) }, /"failed".*DeadlineExceeded/],
  [
    "whose init container failed",
    { phase: "Failed", initContainerStatuses: [{ name: "setup", state: { terminated: { exitCode: 4 } } }] },
    /"failed".*setup.*code 4/,
  ],
  ["whose first pull failed", task({ waiting: { reason: "ErrImagePull" } }), /"pending".*ErrImagePull/],
  [
    "held up by its registry",
    task({ waiting: { reason: "ImagePullBackOff", message: "toomanyrequests" } }),
    /"pending"/,
  ],
  [
    "that lacks a Secret",
    task({ waiting: { reason: "CreateContainerConfigError", message: "secret not found" } }),
    /"pending".*secret not found/,
  ],
])("judges a Pod %s", (_, status: any, verdict) => {
  expect(JSON.stringify(podVerdict({}, { metadata: { name: "p" }, status }))).toMatch(verdict);
});

it("tells a Pod that was deleted from one that was never made", () => {
  expect(podVerdict({ status: { failed: 1 } }, undefined)).toMatchObject({ outcome: { kind: "lost" }, certain: false });
  expect(podVerdict({ status: {} }, undefined).kind).toBe("pending");
});
