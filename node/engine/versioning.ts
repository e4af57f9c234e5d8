import type { WriteRequest } from "./operation.js";

interface CurrentVersion {
  readonly version: number;
  readonly seqNo: number;
  readonly primaryTerm: number;
}

/** Why a write's conditions do not hold, if so. `lastVersion` is that of the live document or of its tombstone. */
export function findConflict(
  { kind, conditions }: WriteRequest,
  live: CurrentVersion | undefined,
  lastVersion: number | undefined,
): string | undefined {
  if (kind === "create" && live) return `document already exists (current version [${live.version}])`;
  if (!conditions) return undefined;
  const { ifSeqNo, ifPrimaryTerm, version, versionType } = conditions;
  if (ifSeqNo !== undefined && (live?.seqNo !== ifSeqNo || live.primaryTerm !== ifPrimaryTerm)) {
    const found = live
      ? `current document has seqNo [${live.seqNo}] and primary term [${live.primaryTerm}]`
      : "but no document was found";
    return `required seqNo [${ifSeqNo}], primary term [${ifPrimaryTerm}]. ${found}`;
  }
  if (version === undefined) return undefined;
  const compared = (how: string): string => `current version [${lastVersion}] is ${how} the one provided [${version}]`;
  switch (versionType) {
    case "external":
      return lastVersion !== undefined && lastVersion >= version ? compared("higher or equal to") : undefined;
    case "external_gte":
      return lastVersion !== undefined && lastVersion > version ? compared("higher than") : undefined;
    case undefined:
      if (!live) return `document does not exist (expected version [${version}])`;
      return live.version === version ? undefined : compared("different than");
  }
}

export function nextVersion({ conditions }: WriteRequest, lastVersion: number | undefined): number {
  return (conditions?.versionType && conditions.version) ?? (lastVersion ?? 0) + 1;
}
