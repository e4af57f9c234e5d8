import type { Cancel, Clock } from "../../base/clock.js";
import { TrawlError } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import type { ShardHit } from "../../search/sort.js";
import type { ReaderLease } from "../reader-lease.js";
import type { HoldKind, ShardSearch } from "./search-actions.js";

export interface Snapshot {
  readonly lease: ReaderLease;
  readonly aliasFilter: JsonObject | undefined;
  /** A scroll's search, and the last hit that it gave out. */
  search?: ShardSearch;
  after?: ShardHit;
  /** How many hits the scroll's latest page took from this shard. */
  taken?: number;
  /** Its search needs it for no further phase. */
  isSpent?: boolean;
  readonly onRelease?: () => void;
}

/** The snapshots that one search, scroll or point in time keeps on this node. */
export interface Hold {
  readonly id: string;
  readonly kind: HoldKind;
  /** By the shard's position in the search. */
  readonly snapshots: Map<number, Snapshot>;
  keepAliveMillis: number;
  users: number;
  cancelExpiry?: Cancel;
}

export function contextMissing(id: string): TrawlError {
  return new TrawlError(404, "search_context_missing_exception", `No search context found for id [${id}]`);
}

/** Keeps snapshots between requests. A hold expires once nobody has used it for its keep-alive. */
export class Holds {
  readonly #holds: Record<HoldKind, Map<string, Hold>> = {
    search: new Map(),
    scroll: new Map(),
    point_in_time: new Map(),
  };

  constructor(private readonly clock: Clock) {}

  count(kind: HoldKind): number {
    return this.#holds[kind].size;
  }

  find(kind: HoldKind, id: string): Hold | undefined {
    return this.#holds[kind].get(id);
  }

  /** A new hold. Its keep-alive starts to run after its first `leave`. */
  create(kind: HoldKind, id: string, keepAliveMillis: number): Hold {
    const hold: Hold = { id, kind, snapshots: new Map(), keepAliveMillis, users: 0 };
    this.#holds[kind].set(id, hold);
    return hold;
  }

  enter(hold: Hold): void {
    hold.users++;
    hold.cancelExpiry?.();
  }

  /** `graceMillis` outlasts a shorter keep-alive, for a request that is to be followed by its next phase. */
  leave(hold: Hold, graceMillis = 0): void {
    if (--hold.users > 0 || this.find(hold.kind, hold.id) !== hold) return;
    if (hold.kind === "search" && hold.snapshots.size === 0) return void this.#release(hold);
    hold.cancelExpiry = this.clock.after(Math.max(hold.keepAliveMillis, graceMillis), () => this.#release(hold));
  }

  /** Releases some holds of a kind, or all of them, and returns how many snapshots they kept. */
  release(kind: HoldKind, ids: readonly string[] = [...this.#holds[kind].keys()]): number {
    let released = 0;
    for (const id of ids) {
      const hold = this.find(kind, id);
      if (hold) released += this.#release(hold);
    }
    return released;
  }

  /** Lets go of the snapshots of indices that were closed or deleted. */
  releaseIndices(isGone: (indexUuid: string) => boolean): void {
    for (const hold of Object.values(this.#holds).flatMap((holds) => [...holds.values()])) {
      for (const [position, { lease }] of hold.snapshots) {
        if (isGone(lease.shardId.indexUuid)) this.drop(hold, position);
      }
      if (hold.snapshots.size === 0) this.#release(hold);
    }
  }

  drop(hold: Hold, position: number): void {
    const snapshot = hold.snapshots.get(position);
    hold.snapshots.delete(position);
    snapshot?.lease.release();
    snapshot?.onRelease?.();
  }

  #release(hold: Hold): number {
    hold.cancelExpiry?.();
    this.#holds[hold.kind].delete(hold.id);
    const { size } = hold.snapshots;
    for (const position of hold.snapshots.keys()) this.drop(hold, position);
    return size;
  }
}
