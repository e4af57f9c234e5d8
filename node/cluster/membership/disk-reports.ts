import type { Cancel, Clock } from "../../base/clock.js";
import { MIB } from "../../base/units.js";
import type { DiskUsage } from "../change.js";
import type { ClusterState } from "../cluster-state.js";

const NOTABLE_SHARE = 0.001;
const NOTABLE_BYTES = 256 * MIB;
/** Lets the reports of many nodes share one round of allocation. */
const SETTLE_MILLIS = 1000;

function isMuchTheSame(last: DiskUsage, usage: DiskUsage): boolean {
  const [before, now] = [last, usage].map((each) => [{ ...each, shards: [] }, ...(each.otherDisks ?? [])]);
  return (
    before.length === now.length &&
    now.every(({ totalBytes, availableBytes, shards }, i) => {
      const notable = Math.min(totalBytes * NOTABLE_SHARE, NOTABLE_BYTES);
      const isSameDisk = before[i].totalBytes === totalBytes && before[i].shards.length === shards.length;
      return isSameDisk && Math.abs(before[i].availableBytes - availableBytes) <= notable;
    })
  );
}

/** The disk usage of each node as the master last heard it. */
export class DiskReports {
  readonly usage = new Map<string, DiskUsage>();
  readonly #lastNotable = new Map<string, DiskUsage>();
  readonly #clock: Clock;
  readonly #onNotableChange: () => void;
  #cancelNotice: Cancel | undefined;

  constructor(clock: Clock, onNotableChange: () => void) {
    this.#clock = clock;
    this.#onNotableChange = onNotableChange;
  }

  record(nodeId: string, usage: DiskUsage): void {
    this.usage.set(nodeId, usage);
    const last = this.#lastNotable.get(nodeId);
    if (last && isMuchTheSame(last, usage)) return;
    this.#lastNotable.set(nodeId, usage);
    this.#cancelNotice ??= this.#clock.after(SETTLE_MILLIS, () => {
      this.#cancelNotice = undefined;
      this.#onNotableChange();
    });
  }

  keepOnly({ nodes }: ClusterState): void {
    for (const id of this.usage.keys()) {
      if (nodes.has(id)) continue;
      this.usage.delete(id);
      this.#lastNotable.delete(id);
    }
  }

  stop(): void {
    this.#cancelNotice?.();
  }
}
