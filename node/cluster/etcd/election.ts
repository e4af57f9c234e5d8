/** The master is whoever created the key `trawl/election`. The key lives as long as that master's lease. */
import type { Cancel, Clock } from "../../base/clock.js";
import type { Condition, KeyValueStore } from "./key-value-store.js";

const ELECTION_KEY = "trawl/election";
const LEASE_SECONDS = 3;
const RENEW_MILLIS = 500;
const RETRY_MILLIS = 100;
/** etcd extends every lease when it elects a leader of its own, so this is longer than the lease. */
const GIVE_UP_MILLIS = 4000;

export interface Nominee {
  readonly nodeId: string;
  readonly address: string;
}

export interface Leader extends Nominee {
  readonly lease: string;
}

export async function readLeader(etcd: KeyValueStore): Promise<Leader | undefined> {
  const entry = await etcd.get(ELECTION_KEY);
  return entry && { ...(JSON.parse(Buffer.from(entry.value).toString()) as Nominee), lease: entry.lease ?? "0" };
}

/** Nothing if another was quicker. */
export async function campaign(etcd: KeyValueStore, clock: Clock, nominee: Nominee): Promise<Term | undefined> {
  const lease = await etcd.grantLease(LEASE_SECONDS);
  const write = { key: ELECTION_KEY, value: Buffer.from(JSON.stringify(nominee)), lease };
  const { succeeded, revision } = await etcd.transact([{ key: ELECTION_KEY, modRevision: 0 }], [write]);
  return succeeded ? new Term(etcd, clock, lease, revision) : undefined;
}

/** A won election. The lease only says when to hold the next: `fence` is what keeps a deposed master from writing. */
export class Term {
  readonly fence: Condition;
  /** With the reason. */
  readonly ended: Promise<string>;
  readonly #etcd: KeyValueStore;
  readonly #clock: Clock;
  readonly #lease: string;
  #announceEnd!: (reason: string) => void;
  #isOver = false;
  #renewedAt: number;
  #cancelRenewal: Cancel;

  constructor(etcd: KeyValueStore, clock: Clock, lease: string, revision: number) {
    this.#etcd = etcd;
    this.#clock = clock;
    this.#lease = lease;
    this.fence = { key: ELECTION_KEY, modRevision: revision };
    this.ended = new Promise((resolve) => (this.#announceEnd = resolve));
    this.#renewedAt = clock.elapsed();
    this.#cancelRenewal = clock.after(RENEW_MILLIS, () => void this.#renew());
  }

  get isOver(): boolean {
    return this.#isOver;
  }

  end(reason: string): void {
    this.#isOver = true;
    this.#cancelRenewal();
    this.#announceEnd(reason);
  }

  /** Lets the next election begin at once. If etcd cannot be told, the lease runs out. */
  async resign(): Promise<void> {
    this.end("it has resigned");
    await this.#etcd.revokeLease(this.#lease).catch(() => undefined);
  }

  async #renew(): Promise<void> {
    const isHeld = await this.#etcd.renewLease(this.#lease).catch(() => undefined);
    if (isHeld) this.#renewedAt = this.#clock.elapsed();
    else if (isHeld === false) this.end("its lease has ended");
    else if (this.#clock.elapsed() - this.#renewedAt > GIVE_UP_MILLIS) this.end("etcd does not answer");
    if (!this.#isOver)
      this.#cancelRenewal = this.#clock.after(isHeld ? RENEW_MILLIS : RETRY_MILLIS, () => void this.#renew());
  }
}
