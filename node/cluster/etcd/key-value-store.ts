import { TrawlError } from "../../base/errors.js";

export interface Entry {
  readonly key: string;
  readonly value: Uint8Array;
  /** The revision of the store at which the key was last written. */
  readonly modRevision: number;
  readonly lease: string | undefined;
}

export interface RangeRequest {
  readonly prefix: string;
  /** Only keys that sort after this one. */
  readonly after?: string;
  readonly limit: number;
  /** Reads the store as it was then. The default is now. */
  readonly revision?: number;
}

interface Answer {
  /** etcd's cluster id. A store that is restored from a backup has another. */
  readonly storeId: string;
}

export interface Page extends Answer {
  /** In the order of their keys. */
  readonly entries: readonly Entry[];
  readonly more: boolean;
  /** The store's current revision, whichever one was read. */
  readonly revision: number;
}

/** Holds if the key was last written at this revision. 0 stands for a key that does not exist. */
export interface Condition {
  readonly key: string;
  readonly modRevision: number;
}

export interface Write {
  readonly key: string;
  /** Nothing deletes the key. */
  readonly value: Uint8Array | undefined;
  /** The key is deleted when this lease ends. */
  readonly lease?: string;
}

export interface Outcome extends Answer {
  readonly succeeded: boolean;
  /** The store's revision afterwards, which is the `modRevision` of every key that was written. */
  readonly revision: number;
}

/**
 * All that the masters ask of etcd. Every call is linearizable, and settles within a few seconds. It rejects with an
 * `etcdError`.
 */
export interface KeyValueStore {
  get(key: string): Promise<Entry | undefined>;
  range(request: RangeRequest): Promise<Page>;
  /** Makes all of the writes, each to a different key, if all of the conditions hold, and otherwise none. */
  transact(conditions: readonly Condition[], writes: readonly Write[]): Promise<Outcome>;
  grantLease(ttlSeconds: number): Promise<string>;
  /** False if the lease has ended. */
  renewLease(lease: string): Promise<boolean>;
  /** A lease that has ended already is no error. */
  revokeLease(lease: string): Promise<void>;
  close(): void;
}

/**
 * - `unavailable`: no answer, or no quorum. A write may have been applied, or may yet be.
 * - `too_large`: a transaction has more operations or bytes than etcd takes. Nothing was written.
 * - `compacted`: the revision that was asked for is gone.
 * - `refused`: anything else, such as a lease that has ended or a full store.
 */
export type EtcdFailure = "unavailable" | "too_large" | "compacted" | "refused";

export function etcdError(failure: EtcdFailure, reason: string): TrawlError {
  return new TrawlError(failure === "refused" ? 409 : 503, `etcd_${failure}_exception`, reason);
}

export function isEtcdError(error: unknown, failure: EtcdFailure): boolean {
  return error instanceof TrawlError && error.type === `etcd_${failure}_exception`;
}
