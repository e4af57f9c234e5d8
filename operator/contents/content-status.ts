import type { Content, ContentStatus } from "../api/contents/content-kind.js";
import { conditionsOf, timeOf, type Statement } from "../plan/status.js";
import type { Result } from "./converge.js";

function readiness({ obstacle, remark }: Result): Statement {
  if (!obstacle)
    return { status: "True", reason: "Ready", message: remark ?? "The cluster has what the spec asks for" };
  return { ...obstacle, status: obstacle.reason === "ClusterUnavailable" ? "Unknown" : "False" };
}

function driftOf({ obstacle, drift }: Result): Statement {
  if (obstacle && drift !== undefined) return { status: "True", reason: "Drifted", message: drift };
  if (obstacle) return { status: "Unknown", reason: obstacle.reason, message: "See the condition Ready" };
  return { status: "False", reason: "InSync", message: "No change through the API is left" };
}

/** It changes only when something has happened, so a settled resource causes no write. */
export function contentStatusOf(resource: Content, result: Result, now: number): ContentStatus {
  const { known, obstacle, drift } = result;
  return {
    ...known,
    observedGeneration: resource.metadata.generation,
    phase: obstacle?.phase ?? "Ready",
    ...(drift !== undefined && !obstacle && { lastDrift: { time: timeOf(now), message: drift } }),
    conditions: conditionsOf(resource, { Ready: readiness(result), Drifted: driftOf(result) }, now),
  };
}
