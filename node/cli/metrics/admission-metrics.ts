import type { GateStats } from "../../base/admission/gate.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { byEntry, type MetricSet } from "./metric-set.js";

const GATE_METRICS: readonly (readonly [name: string, help: string, figure: keyof GateStats])[] = [
  ["admission_running", "Requests that have been admitted and still run.", "running"],
  ["admission_waiting", "Requests that wait to be admitted.", "waiting"],
  ["admission_admitted_total", "Requests that were admitted.", "admitted"],
  ["admission_delayed_total", "Requests that had to wait.", "delayed"],
  ["admission_rejected_total", "Requests that were refused with a 429.", "rejected"],
];

export function addAdmissionMetrics(metrics: MetricSet, { admission }: NodeServices): void {
  for (const [name, help, figure] of GATE_METRICS) {
    metrics.addBy("share", name, help, () => byEntry(admission.stats(), (gate) => gate[figure]));
  }
  metrics.addBy(
    "reason",
    "documents_rejected_total",
    "Documents that were answered with an error, by its type.",
    () => {
      const counts: Record<string, number> = { document_parsing_exception: 0, es_rejected_execution_exception: 0 };
      for (const { reason, count } of admission.rejectedDocuments.entries())
        counts[reason] = (counts[reason] ?? 0) + count;
      return counts;
    },
  );
}
