import type { PersistentVolumeClaim } from "../api/kubernetes.js";
import { parseQuantity } from "../api/quantity.js";
import type { Storage } from "../api/tier.js";
import { isUnbound } from "./object-state.js";
import { UNKNOWN, type Observed } from "./observed.js";
import { annotation, REQUESTED_SIZE } from "./records.js";

/** What it takes to make a claim what the spec asks for. */
export type Fit = "fits" | "grow" | "replace";

export function requestedSize(claim: Pick<PersistentVolumeClaim, "spec">): string {
  return claim.spec?.resources?.requests?.storage ?? "0";
}

export function fitOf(claim: PersistentVolumeClaim, storage: Storage, classes: Observed["storageClasses"]): Fit {
  const className = claim.spec?.storageClassName;
  if (storage.className !== undefined && storage.className !== className) return "replace";
  const wanted = parseQuantity(storage.size);
  const requested = requestedSize(claim);
  if (parseQuantity(requested) >= wanted) {
    return parseQuantity(annotation(claim, REQUESTED_SIZE) ?? requested) > wanted ? "replace" : "fits";
  }
  if (isUnbound(claim)) return "replace";
  // If the class is unknown, the API server decides. Its refusal costs less than a needless move of all the data.
  return classes === UNKNOWN || classes.get(className ?? "")?.allowsExpansion ? "grow" : "replace";
}
