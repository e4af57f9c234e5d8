import type { Clock } from "../../../node/base/clock.js";
import {
  etcdError,
  type Condition,
  type Entry,
  type Outcome,
  type Page,
  type RangeRequest,
  type Write,
} from "../../../node/cluster/etcd/key-value-store.js";

interface Lease {
  readonly ttlMillis: number;
  cancelExpiry: () => void;
}

export interface Backup {
  readonly revision: number;
  readonly entries: ReadonlyMap<string, Entry>;
  readonly leases: ReadonlyMap<string, Lease>;
}

/** The etcd cluster as one linearizable store with revisions, leases and compaction. Its calls take no time. */
export class SimulatedEtcd {
  revision = 1;
  storeId = "1";
  /** Hears of each transaction that has changed something. */
  onCommit: (writes: readonly Write[], sender: string) => void = () => undefined;
  /** The whole store at each revision since the last compaction. */
  readonly #history = new Map<number, ReadonlyMap<string, Entry>>([[1, new Map()]]);
  readonly #leases = new Map<string, Lease>();
  #lastLease = 0;
  #hasQuorum = true;

  constructor(
    private readonly clock: Pick<Clock, "after">,
    private readonly maxOperations = 128,
  ) {}

  get entries(): ReadonlyMap<string, Entry> {
    return this.#history.get(this.revision)!;
  }

  get hasQuorum(): boolean {
    return this.#hasQuorum;
  }

  /** No lease ends without a leader, and a new leader gives each its full time again. */
  set hasQuorum(hasQuorum: boolean) {
    if (hasQuorum === this.#hasQuorum) return;
    this.#hasQuorum = hasQuorum;
    for (const [id, lease] of this.#leases) {
      if (hasQuorum) this.renewLease(id);
      else lease.cancelExpiry();
    }
  }

  range({ prefix, after = "", limit, revision = this.revision }: RangeRequest): Page {
    const entries = this.#history.get(revision);
    if (!entries) throw etcdError(revision < this.revision ? "compacted" : "refused", `no revision [${revision}]`);
    const keys = [...entries.keys()].filter((key) => key.startsWith(prefix) && key > after).sort();
    const page = keys.slice(0, limit).map((key) => entries.get(key)!);
    return { entries: page, more: keys.length > limit, revision: this.revision, storeId: this.storeId };
  }

  transact(conditions: readonly Condition[], writes: readonly Write[], sender = ""): Outcome {
    if (Math.max(conditions.length, writes.length) > this.maxOperations)
      throw etcdError("too_large", "too many operations");
    if (new Set(writes.map(({ key }) => key)).size < writes.length) throw etcdError("refused", "duplicate key");
    const succeeded = conditions.every(
      ({ key, modRevision }) => (this.entries.get(key)?.modRevision ?? 0) === modRevision,
    );
    if (succeeded && this.#apply(writes)) this.onCommit(writes, sender);
    return { succeeded, revision: this.revision, storeId: this.storeId };
  }

  grantLease(ttlSeconds: number): string {
    const id = String(++this.#lastLease);
    this.#leases.set(id, { ttlMillis: 1000 * ttlSeconds, cancelExpiry: () => undefined });
    this.renewLease(id);
    return id;
  }

  renewLease(id: string): boolean {
    const lease = this.#leases.get(id);
    if (!lease) return false;
    lease.cancelExpiry();
    lease.cancelExpiry = this.clock.after(lease.ttlMillis, () => this.revokeLease(id));
    return true;
  }

  revokeLease(id: string): void {
    this.#leases.get(id)?.cancelExpiry();
    this.#leases.delete(id);
    this.#apply(
      [...this.entries.values()].filter(({ lease }) => lease === id).map(({ key }) => ({ key, value: undefined })),
    );
  }

  /** Forgets every revision but the current one. */
  compact(): void {
    for (const revision of this.#history.keys()) if (revision < this.revision) this.#history.delete(revision);
  }

  backUp(): Backup {
    return { revision: this.revision, entries: this.entries, leases: new Map(this.#leases) };
  }

  /** Like `etcdctl snapshot restore` with a new token: the revision goes back, and the leases come back. */
  restore({ revision, entries, leases }: Backup): void {
    this.storeId = String(Number(this.storeId) + 1);
    this.revision = revision;
    this.#history.clear();
    this.#history.set(revision, entries);
    for (const lease of this.#leases.values()) lease.cancelExpiry();
    this.#leases.clear();
    for (const [id, lease] of leases) {
      this.#leases.set(id, lease);
      if (this.#hasQuorum) this.renewLease(id);
    }
  }

  /** Tells whether anything changed. */
  #apply(writes: readonly Write[]): boolean {
    if (writes.some(({ lease }) => lease !== undefined && !this.#leases.has(lease)))
      throw etcdError("refused", "requested lease not found");
    if (writes.every(({ key, value }) => !value && !this.entries.has(key))) return false;
    const entries = new Map(this.entries);
    const modRevision = ++this.revision;
    for (const { key, value, lease } of writes) {
      if (value) entries.set(key, { key, value, modRevision, lease });
      else entries.delete(key);
    }
    this.#history.set(modRevision, entries);
    return true;
  }
}
