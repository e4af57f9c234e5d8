/** The resource's status. It changes only when something has happened, so a settled cluster causes no write. */
import type { Condition, CustomResource } from "../api/resource-kind.js";
import type { SearchClusterStatus } from "../api/search-cluster.js";
import { VERSION_ANNOTATION } from "../resources/names.js";
import { listed } from "./finding.js";
import { isReady } from "./object-state.js";
import { UNKNOWN, type Observed } from "./observed.js";
import { annotation } from "./records.js";
import { votersOf } from "./restart-checks.js";
import { readSituation, type Situation } from "./situation.js";
import { isVoting } from "./slot.js";
import type { Explained, Phase, Plan, Step } from "./step.js";
import { warningsOf } from "./warnings.js";

export interface Failure {
  readonly step: Step;
  readonly error: string;
}

export type Statement = Pick<Condition, "status" | "reason" | "message">;

const MAX_MESSAGE_LENGTH = 1000;

export function statusOf(observed: Observed, plan: Plan, failures: readonly Failure[] = []): SearchClusterStatus {
  const situation = readSituation(observed);
  const { cluster, master, tiers, clusterId, now } = situation;
  const previous = cluster.status ?? {};
  const failed = failures.map(({ step, error }) => ({
    ...step,
    reason: "StepFailed",
    message: `${step.message}: ${error}`,
  }));
  const stalls = [...failed, ...plan.waits.filter((wait) => wait.stalled)];
  const taken = plan.steps.filter((step) => !failures.some((failure) => failure.step === step));
  const work = [...stalls, ...taken, ...plan.waits].filter(({ phase }) => phase);
  const statements = {
    Ready: readiness(situation, work.at(0) ?? stalls.find(({ reason }) => reason === "SecretMissing")),
    Progressing: progress(work),
    Degraded: degradation(situation, stalls),
    QuorumAvailable: quorum(situation),
  };
  const wanted = Object.values(tiers).flatMap((tier) => tier.wanted);
  const { generation } = cluster.metadata;
  const warnings = warningsOf(situation);
  const version = runningVersion(situation) ?? previous.version;
  return {
    observedGeneration: generation,
    phase: phaseOf(situation, work),
    health: master === UNKNOWN ? "unknown" : master.health.status,
    nodes: `${wanted.filter(({ pod }) => isReady(pod)).length}/${wanted.length}`,
    ...(version !== undefined && { version }),
    ...(clusterId !== undefined && { clusterId }),
    ...(master !== UNKNOWN && { master: master.masters.elected_master }),
    ...(warnings.length > 0 && { warnings }),
    conditions: conditionsOf(cluster, statements, now),
  };
}

export function conditionsOf(
  { metadata, status: previous }: CustomResource<unknown, { readonly conditions?: readonly Condition[] }>,
  statements: Readonly<Record<string, Statement>>,
  now: number,
): Condition[] {
  return Object.entries(statements).map(([type, { status, reason, message }]) => {
    const before = previous?.conditions?.find((condition) => condition.type === type);
    const lastTransitionTime = before?.status === status ? before.lastTransitionTime : timeOf(now);
    // `kubectl wait` ignores a condition whose generation is not the resource's.
    return {
      type,
      status,
      reason,
      message: message.slice(0, MAX_MESSAGE_LENGTH),
      lastTransitionTime,
      observedGeneration: metadata.generation,
    };
  });
}

export function timeOf(now: number): string {
  return new Date(now).toISOString().replace(/\.\d+Z$/, "Z");
}

/** Nothing while the pods differ. */
function runningVersion({ slots }: Situation): string | undefined {
  const versions = new Set(slots.flatMap(({ pod }) => annotation(pod, VERSION_ANNOTATION) ?? []));
  return versions.size === 1 ? [...versions][0] : undefined;
}

function phaseOf({ cluster, hasMaster }: Situation, work: readonly Explained[]): Phase {
  const phases = work.map(({ phase }) => phase!);
  if (phases.length === 0) return "Running";
  const overriding = phases.find((phase) => ["Paused", "Invalid", "Restoring"].includes(phase));
  if (overriding) return overriding;
  const before = cluster.status?.phase ?? "Creating";
  if (before === "Creating") return before;
  if (!hasMaster && before !== "Upgrading") return "Recovering";
  const specific = phases.find((phase) => phase !== "Updating" && phase !== "Recovering");
  if (specific) return specific;
  // Waiting for the last pod is part of whatever replaced or added it.
  return ["Upgrading", "Migrating", "Scaling", "Updating"].includes(before) ? (before as Phase) : phases[0];
}

/** Ready says that the cluster serves, and that it is all that the spec asks for. */
function readiness({ master }: Situation, outstanding: Explained | undefined): Statement {
  if (outstanding) return { ...outstanding, status: outstanding.reason === "Paused" ? "Unknown" : "False" };
  if (master === UNKNOWN) return { status: "False", reason: "MasterUnknown", message: "No master has answered" };
  if (master.health.status === "red") return { status: "False", reason: "Red", message: "Some shards have no primary" };
  return { status: "True", reason: "Ready", message: "Every node runs as the spec asks" };
}

function progress(work: readonly Explained[]): Statement {
  const [first] = work;
  if (!first) return { status: "False", reason: "Settled", message: "Nothing is left to do" };
  const message = [...new Set(work.map((item) => item.message))].slice(0, 3).join(". ");
  return { status: first.phase === "Paused" ? "False" : "True", reason: first.reason, message };
}

function degradation({ master, clusterId, hasMaster }: Situation, stalls: readonly Explained[]): Statement {
  const fault = stalls.find(({ reason }) => !reason.endsWith("Paused"));
  if (fault) return { ...fault, status: "True" };
  if (master === UNKNOWN) {
    return clusterId && !hasMaster
      ? { status: "True", reason: "NoMaster", message: "No node hears from an elected master" }
      : { status: "Unknown", reason: "MasterUnknown", message: "No master has answered" };
  }
  if (master.health.status === "red") return { status: "True", reason: "Red", message: "Some shards have no primary" };
  if (master.health.status === "yellow")
    return { status: "True", reason: "Yellow", message: "Some replicas are missing" };
  const idle = master.masters.members.filter((member) => !member.learner && !member.serving).map(({ name }) => name);
  if (idle.length > 0)
    return { status: "True", reason: "MemberDown", message: `etcd does not serve on ${listed(idle)}` };
  return { status: "False", reason: "Healthy", message: "Every copy of every shard runs" };
}

function quorum({ master, hasMaster, clusterIds, tiers }: Situation): Statement {
  if (master !== UNKNOWN) {
    const serving = master.masters.members.filter(isVoting).length;
    return {
      status: "True",
      reason: "MasterElected",
      message: `${serving} of ${votersOf(master)} members of etcd serve`,
    };
  }
  if (hasMaster) return { status: "True", reason: "MasterElected", message: "Nodes hear from an elected master" };
  if (clusterIds.length === 0)
    return { status: "False", reason: "NotFounded", message: "The cluster is not founded yet" };
  const { wanted } = tiers.master;
  const empty = wanted.filter(({ node }) => node?.etcd?.has_data === false).map(({ name }) => name);
  if (2 * empty.length > wanted.length) {
    return {
      status: "False",
      reason: "QuorumLost",
      message: `etcd has no data on ${listed(empty)}; see masters.restore`,
    };
  }
  return wanted.every(({ pod, node }) => isReady(pod) && !node)
    ? { status: "Unknown", reason: "MastersSilent", message: "The masters are ready, but do not answer the operator" }
    : { status: "False", reason: "NoMaster", message: "No node hears from an elected master" };
}
