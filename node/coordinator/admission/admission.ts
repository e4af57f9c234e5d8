/** How much client work a node takes on, worked out from its memory. See docs/overload.md. */
import { Gate, type GateStats, type QueueLimits } from "../../base/admission/gate.js";
import type { Clock } from "../../base/clock.js";
import type { MemoryLedger } from "../../base/memory-ledger.js";
import { KIB, MIB } from "../../base/units.js";
import type { ClusterView } from "../../cluster/cluster-state.js";
import type { WriteLimits } from "../documents/write-limits.js";
import { RejectedDocuments } from "./rejected-documents.js";

/** Each has a gate of its own, so that a flood of one kind leaves the others their part. */
export type Share = "write" | "search" | "management";

/** Python's client gives up after ten seconds, the soonest of the common ones. */
const WAITS = { waitMillis: { low: 2000, high: 6000 }, maxWaitMillis: 8000 };
/** About a second's work for a thread. More would only wait further in, where it can no longer be refused. */
const WRITE_BYTES_PER_THREAD = 48 * MIB;
const SEARCHES_PER_THREAD = 16;
const MAX_BULK_ACTIONS = 1_000_000;

/** A bulk is held as a body, as batches and as log records. JSON grows more when it is parsed. */
const COSTS: Readonly<Record<Share, { readonly fixed: number; readonly perByte: number }>> = {
  write: { fixed: 8 * KIB, perByte: 3 },
  search: { fixed: 32 * KIB, perByte: 16 },
  management: { fixed: 0, perByte: 16 },
};
/** An item's result, and its part of the reply as text and as bytes. */
export const BULK_ITEM_BYTES = 512;

export interface AdmissionParts {
  readonly memory: MemoryLedger;
  readonly clock: Clock;
  readonly cluster: ClusterView;
  readonly processors: number;
}

export class Admission {
  readonly gates: Readonly<Record<Share, Gate>>;
  readonly rejectedDocuments = new RejectedDocuments();
  readonly writeLimits: WriteLimits;
  /** What an idle node always has room for, whatever its caches hold. */
  readonly #maxRequestBytes: number;

  constructor({ memory, clock, cluster, processors }: AdmissionParts) {
    const { capacityBytes } = memory;
    const threads = (): number => processors * Math.max(1, cluster.state.nodes.size);
    const queue: QueueLimits = { ...WAITS, bytes: capacityBytes / 16 };
    const writeBytes = (): number => Math.min(capacityBytes / 6, WRITE_BYTES_PER_THREAD * threads());
    const slots = (): number => SEARCHES_PER_THREAD * Math.max(2, threads());
    this.gates = {
      write: new Gate({ name: "writes", windowBytes: writeBytes, queue }, memory, clock),
      search: new Gate({ name: "searches", windowBytes: () => capacityBytes / 10, slots, queue }, memory, clock),
      management: new Gate({ name: "large requests", windowBytes: () => capacityBytes / 16, queue }, memory, clock),
    };
    this.#maxRequestBytes = capacityBytes / 2;
    this.writeLimits = {
      maxBulkActions: Math.min(MAX_BULK_ACTIONS, Math.floor(this.#maxRequestBytes / BULK_ITEM_BYTES)),
      maxDocumentBytes: Math.floor(capacityBytes / 16),
    };
  }

  /** The memory that a request with this much body takes while it runs. */
  costOf(share: Share, bodyBytes: number): number {
    return COSTS[share].fixed + COSTS[share].perByte * bodyBytes;
  }

  maxBodyBytes(share: Share): number {
    return Math.floor(this.#maxRequestBytes / COSTS[share].perByte);
  }

  stats(): Record<Share, GateStats> {
    const { write, search, management } = this.gates;
    return { write: write.stats(), search: search.stats(), management: management.stats() };
  }
}
