/** `spec.snapshots` and `spec.startFrom`, as resources of their own that the cluster owns. */
import type { Content } from "../../api/contents/content-kind.js";
import { SNAPSHOT_REPOSITORY } from "../../api/contents/snapshot-repository.js";
import { RESTORE_ID_ANNOTATION, SNAPSHOT_RESTORE } from "../../api/contents/snapshot-restore.js";
import { API_VERSION } from "../../api/resource-kind.js";
import { childName, ownedMetadata } from "../../resources/names.js";
import { changeTo } from "../differs.js";
import { stalled, step, wait, type Finding } from "../finding.js";
import { isTerminating } from "../object-state.js";
import { UNKNOWN } from "../observed.js";
import { annotation, AWAITS_SNAPSHOT, record } from "../records.js";
import { lastingClaims, type Situation } from "../situation.js";
import type { Child } from "../step.js";

export function awaitsSnapshot({ tiers }: Situation): boolean {
  return lastingClaims(tiers.master.slots).some((claim) => annotation(claim, AWAITS_SNAPSHOT));
}

export function declareRepository(situation: Situation): Finding[] {
  const { cluster, spec, children } = situation;
  if (children === UNKNOWN) return spec.snapshots ? [unreadable("spec.snapshots")] : [];
  if (!spec.snapshots) return withdraw(situation, "SnapshotRepository", children.repository);
  const { s3, schedule, ...rest } = spec.snapshots;
  const { bucket, basePath, endpoint, region } = s3;
  const wanted: Child = {
    apiVersion: API_VERSION,
    kind: "SnapshotRepository",
    metadata: ownedMetadata(cluster, childName(cluster, "repository")),
    spec: {
      cluster: cluster.metadata.name,
      s3: { bucket, basePath, endpoint, region },
      // A snapshot of the empty cluster would be the newest, and retention could delete the one that is needed.
      schedule: awaitsSnapshot(situation) || !situation.clusterId ? undefined : schedule,
      ...rest,
    },
  };
  const live = children.repository;
  // A repository's name cannot be changed.
  if (isOurs(situation, live) && live!.spec.name !== rest.name) return withdraw(situation, wanted.kind, live);
  const findings = declare(situation, wanted, live);
  const isTroubled = findings.length === 0 && ["Refused", "Failed", "Conflict"].includes(live?.status?.phase ?? "");
  return isTroubled ? [stalled("SnapshotsFailing", `spec.snapshots: ${readyMessage(live)}`)] : findings;
}

export function startFromSnapshot(situation: Situation): Finding[] {
  const { cluster, spec, children, clusterId, tiers } = situation;
  const live = children === UNKNOWN ? undefined : children.restore;
  if (!awaitsSnapshot(situation)) return withdraw(situation, "SnapshotRestore", live);
  const { phase, clusterId: restoredInto } = (isOurs(situation, live) && live!.status) || {};
  if (!spec.startFrom || (phase === "Ready" && restoredInto === clusterId)) {
    return lastingClaims(tiers.master.slots)
      .filter((claim) => annotation(claim, AWAITS_SNAPSHOT))
      .map((claim) => step(record(claim, AWAITS_SNAPSHOT, null), "Started", "The cluster needs no snapshot any more"));
  }
  if (children === UNKNOWN) return [unreadable("spec.startFrom")];
  if (clusterId === undefined) return [];
  if (restoredInto !== undefined && restoredInto !== clusterId) return withdraw(situation, "SnapshotRestore", live);
  // A resource that is applied again halfway goes on with the same restore.
  const annotations = { [RESTORE_ID_ANNOTATION]: clusterId };
  const wanted: Child = {
    apiVersion: API_VERSION,
    kind: "SnapshotRestore",
    metadata: { ...ownedMetadata(cluster, childName(cluster, "restore")), annotations },
    spec: { cluster: cluster.metadata.name, ...spec.startFrom },
  };
  const findings = declare(situation, wanted, live);
  if (findings.length > 0) return findings;
  const explain = phase === "Refused" || phase === "Failed" ? stalled : wait;
  return [explain("RestoringSnapshot", `spec.startFrom: ${readyMessage(live)}`)];
}

function unreadable(field: string): Finding {
  const kinds = `${SNAPSHOT_REPOSITORY.plural} and ${SNAPSHOT_RESTORE.plural}`;
  return stalled("CannotWatch", `${field}: the operator cannot list ${kinds}; are their CRDs installed?`);
}

function readyMessage(child: Content | undefined): string {
  return child?.status?.conditions?.find(({ type }) => type === "Ready")?.message ?? "It has not begun yet";
}

function isOurs({ cluster }: Situation, child: Content | undefined): boolean {
  return child?.metadata.ownerReferences?.some(({ uid }) => uid === cluster.metadata.uid) ?? false;
}

function declare(situation: Situation, wanted: Child, live: Content | undefined): Finding[] {
  const title = `${wanted.kind} ${wanted.metadata.name}`;
  if (live && (isTerminating(live) || !isOurs(situation, live))) {
    const isLeaving = isTerminating(live) || live.metadata.ownerReferences?.length;
    return [
      isLeaving
        ? wait("Updating", `An earlier ${title} is leaving`)
        : stalled("NameTaken", `${title} is not this cluster's`),
    ];
  }
  const object = changeTo(wanted, live as Child | undefined);
  const verb = live ? "Updating" : "Creating";
  return object ? [step({ kind: "declare", object }, verb, `${verb} ${title}`)] : [];
}

function withdraw(situation: Situation, kind: Child["kind"], live: Content | undefined): Finding[] {
  if (!live || !isOurs(situation, live) || isTerminating(live)) return [];
  const { name, uid } = live.metadata;
  return [step({ kind: "withdraw", child: { kind, name, uid } }, "Deleting", `Deleting ${kind} ${name}`)];
}
