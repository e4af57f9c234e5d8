import type { CopyFigures } from "../../coordinator/admin/index-stats.js";
import type { MeasuredCopy } from "../../coordinator/admin/node-actions.js";

/**
 * A counter over the copies that a node has held. A plain sum would fall when a copy leaves, and Prometheus would take
 * that for a restart, and all that remains for new work.
 */
export class CopyTotals {
  readonly byRole = { primary: 0, replica: 0 };
  #last = new Map<string, number>();

  constructor(private readonly read: (figures: CopyFigures) => number) {}

  add(copies: readonly MeasuredCopy[]): void {
    const latest = new Map<string, number>();
    for (const { allocationId, primary, figures } of copies) {
      const [count, before] = [this.read(figures), this.#last.get(allocationId) ?? 0];
      // A copy counts from 0 again when it is rolled back and reopened.
      this.byRole[primary ? "primary" : "replica"] += count >= before ? count - before : count;
      latest.set(allocationId, count);
    }
    this.#last = latest;
  }
}
