import type { ClusterOptions } from "../cluster-options.js";
import type { ClusterState } from "../cluster-state.js";
import { sleep, succeedsWithin } from "../waiting.js";
import { publish, type Member, type StateUpdate } from "./membership-actions.js";
import { isMember } from "./node-changes.js";
import { diffStates } from "./state-diff.js";

interface Recipient extends Member {
  /** The state that it is thought to have. */
  base: ClusterState | undefined;
  isBusy: boolean;
}

interface Delivery {
  readonly version: number;
  readonly awaited: Set<Recipient>;
  readonly finish: () => void;
}

const RETRY_MILLIS = 250;
/** A silent node has been failed by then. */
const DELIVERY_MILLIS = 5000;

/**
 * Sends committed states to the other nodes. Each has one message in flight at most, so a slow one delays nobody and
 * gets all that it missed as one diff.
 */
export class Publisher {
  readonly #options: ClusterOptions;
  readonly #recipients = new Map<string, Recipient>();
  /** From each base in use to the current state. Nodes that keep up share one. */
  readonly #updates = new Map<ClusterState, StateUpdate>();
  readonly #deliveries = new Set<Delivery>();
  #state: ClusterState;

  /** Versions form one history, whoever committed them, so the nodes can take a diff from the last master's state. */
  constructor(options: ClusterOptions, inherited: ClusterState) {
    this.#options = options;
    this.#state = inherited;
    this.#updateRecipients(inherited);
  }

  publish(state: ClusterState): void {
    const previous = this.#state;
    this.#state = state;
    this.#updates.clear();
    if (state.nodes !== previous.nodes) this.#updateRecipients(undefined);
    for (const recipient of this.#recipients.values()) if (!recipient.isBusy) void this.#catchUp(recipient);
  }

  /** Settles when each node has the version or is no member any more, or when the time is up. */
  async delivered(version: number): Promise<void> {
    const awaited = new Set([...this.#recipients.values()].filter(({ base }) => (base?.version ?? 0) < version));
    if (awaited.size === 0) return;
    let finish!: () => void;
    const finished = new Promise<void>((resolve) => (finish = resolve));
    const delivery = { version, awaited, finish };
    this.#deliveries.add(delivery);
    await succeedsWithin(this.#options.clock, DELIVERY_MILLIS, finished);
    this.#deliveries.delete(delivery);
  }

  stop(): void {
    this.#recipients.clear();
    for (const { finish } of this.#deliveries) finish();
  }

  #stopAwaiting(recipient: Recipient, upToVersion: number): void {
    for (const { version, awaited, finish } of this.#deliveries) {
      if (version <= upToVersion && awaited.delete(recipient) && awaited.size === 0) finish();
    }
  }

  #updateRecipients(base: ClusterState | undefined): void {
    for (const [id, recipient] of this.#recipients) {
      if (isMember(this.#state, recipient)) continue;
      this.#recipients.delete(id);
      this.#stopAwaiting(recipient, Infinity);
    }
    for (const { id, incarnation } of this.#state.nodes.values()) {
      if (id === this.#options.node.id || this.#recipients.has(id)) continue;
      this.#recipients.set(id, { id, incarnation, base, isBusy: false });
    }
  }

  async #catchUp(recipient: Recipient): Promise<void> {
    const { transport, clock, logger } = this.#options;
    recipient.isBusy = true;
    while (this.#recipients.get(recipient.id) === recipient && recipient.base !== this.#state) {
      const state = this.#state;
      try {
        const publication = recipient.base ? this.#updateFrom(recipient.base) : { state };
        recipient.base = (await transport.send(recipient.id, publish, publication)) ? state : undefined;
        if (recipient.base) this.#stopAwaiting(recipient, state.version);
      } catch (error) {
        logger.debug({ err: error, node: recipient.id, version: state.version }, "failed to publish the cluster state");
        await sleep(clock, RETRY_MILLIS);
      }
    }
    recipient.isBusy = false;
  }

  #updateFrom(base: ClusterState): StateUpdate {
    let update = this.#updates.get(base);
    if (!update) {
      const { clusterUuid, epoch, version } = this.#state;
      update = { clusterUuid, epoch, version, baseVersion: base.version, diff: diffStates(base, this.#state) };
      this.#updates.set(base, update);
    }
    return update;
  }
}
