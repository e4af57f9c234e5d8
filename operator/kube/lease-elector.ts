import { type Cancel, type Clock, pause } from "./clock.js";
import { hasStatus } from "./http.js";
import type { KubeApi } from "./kube-api.js";
import { BUILT_IN, type ObjectName, type StoredObject } from "./resource-types.js";

const LEASE_SECONDS = 15;
/** The leader gives up this long after its last renewal began, well before another may take over. */
const RENEW_DEADLINE_MILLIS = 10_000;
const RETRY_MILLIS = 2000;

export interface Lease extends StoredObject {
  readonly spec?: {
    readonly holderIdentity?: string;
    readonly leaseDurationSeconds?: number;
    readonly acquireTime?: string;
    readonly renewTime?: string;
    readonly leaseTransitions?: number;
  };
}

export interface ElectorOptions {
  readonly api: Pick<KubeApi, "get" | "create" | "replace">;
  readonly clock: Clock;
  readonly lease: ObjectName;
  readonly identity: string;
  /** Must end the process: work that is under way cannot be called back. */
  readonly onLost: () => void;
  readonly onError: (error: unknown) => void;
}

/** Elects one leader by a Lease. A lease expires by how long we have seen it unchanged, so clocks need not agree. */
export class LeaseElector {
  readonly #options: ElectorOptions;
  readonly #released = new AbortController();
  #seen: { readonly version: string | undefined; readonly at: number } | undefined;
  #renewals: Promise<void> | undefined;
  #cancelDeadline: Cancel | undefined;
  #leadsUntil = -Infinity;

  constructor(options: ElectorOptions) {
    this.#options = options;
  }

  /** Read from the clock, as a process that was frozen runs other code before its overdue timers. */
  get isLeader(): boolean {
    return this.#options.clock.elapsed() < this.#leadsUntil;
  }

  /** Whether it has ever read or written the Lease. */
  get isTakingPart(): boolean {
    return this.#seen !== undefined || this.isLeader;
  }

  /** Resolves to true once elected, and then keeps renewing; to false if `stop` comes first. */
  async acquire(stop: AbortSignal): Promise<boolean> {
    while (!stop.aborted) {
      if ((await this.#claim()) === "ours") {
        this.#renewals = this.#renew();
        return true;
      }
      await pause(this.#options.clock, RETRY_MILLIS, stop);
    }
    return false;
  }

  /** Lets another take over without waiting for the lease to expire. Call it after all work has ended. */
  async release(): Promise<void> {
    const { api, lease, identity } = this.#options;
    this.#released.abort();
    await this.#renewals;
    this.#resign();
    const stored = await api.get<Lease>(BUILT_IN.Lease, lease);
    if (stored?.spec?.holderIdentity !== identity) return;
    await api.replace(BUILT_IN.Lease, { ...stored, spec: { ...stored.spec, holderIdentity: "" } });
  }

  async #renew(): Promise<void> {
    const { signal } = this.#released;
    for (;;) {
      await pause(this.#options.clock, RETRY_MILLIS, signal);
      if (signal.aborted) return;
      if ((await this.#claim()) === "theirs") return this.#lose();
    }
  }

  async #claim(): Promise<"ours" | "theirs" | "unknown"> {
    const { api, clock, lease, identity, onError } = this.#options;
    const began = clock.elapsed();
    try {
      const stored = await api.get<Lease>(BUILT_IN.Lease, lease);
      if (stored && this.#isHeldByAnother(stored)) return "theirs";
      // The API server wants exactly six fractional digits.
      const now = new Date(clock.now()).toISOString().replace("Z", "000Z");
      const takeover = stored?.spec?.holderIdentity !== identity && {
        acquireTime: now,
        leaseTransitions: stored ? (stored.spec?.leaseTransitions ?? 0) + 1 : 0,
      };
      const held = { holderIdentity: identity, leaseDurationSeconds: LEASE_SECONDS, renewTime: now };
      const spec = { ...stored?.spec, ...takeover, ...held };
      if (stored) await api.replace(BUILT_IN.Lease, { ...stored, spec });
      else await api.create(BUILT_IN.Lease, { metadata: lease, spec });
    } catch (error) {
      if (!hasStatus(error, 409)) onError(error);
      return "unknown";
    }
    const leftMillis = began + RENEW_DEADLINE_MILLIS - clock.elapsed();
    if (leftMillis <= 0 || this.#released.signal.aborted) return "unknown";
    this.#cancelDeadline?.();
    this.#leadsUntil = began + RENEW_DEADLINE_MILLIS;
    this.#cancelDeadline = clock.after(leftMillis, () => this.#lose());
    return "ours";
  }

  #isHeldByAnother({ metadata, spec }: Lease): boolean {
    const now = this.#options.clock.elapsed();
    if (!this.#seen || this.#seen.version !== metadata.resourceVersion) {
      this.#seen = { version: metadata.resourceVersion, at: now };
    }
    if (!spec?.holderIdentity || spec.holderIdentity === this.#options.identity) return false;
    return now < this.#seen.at + (spec.leaseDurationSeconds ?? LEASE_SECONDS) * 1000;
  }

  #lose(): void {
    if (this.#released.signal.aborted) return;
    this.#released.abort();
    this.#resign();
    this.#options.onLost();
  }

  #resign(): void {
    this.#cancelDeadline?.();
    this.#leadsUntil = -Infinity;
  }
}
