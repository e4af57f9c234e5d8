import type { GateStats } from "../../base/admission/gate.js";
import type { JsonObject } from "../../base/json.js";
import type { Admission } from "./admission.js";

export type AdmissionStats = JsonObject & {
  readonly rejected_documents: readonly (JsonObject & { readonly index: string })[];
};

function gateJson({ bytes, admittedShare, ...counts }: GateStats): JsonObject {
  return { ...counts, size_in_bytes: bytes, admitted_share: admittedShare };
}

/** The `admission` section of `_nodes/stats`. Only a data node has a gate for `primary` batches. */
export function admissionStats(admission: Admission, primary: GateStats | undefined): AdmissionStats {
  const gates = Object.entries({ ...admission.stats(), ...(primary && { primary }) });
  return {
    ...Object.fromEntries(gates.map(([name, stats]) => [name, gateJson(stats)])),
    rejected_documents: admission.rejectedDocuments.entries().map((entry) => ({ ...entry })),
  };
}
