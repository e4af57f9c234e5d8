import type { Cancel } from "../../base/clock.js";
import type { ClusterOptions } from "../cluster-options.js";
import type { ClusterState, ShardCopy } from "../cluster-state.js";
import { changesBetween } from "../layered-map.js";
import { sleep, succeedsWithin } from "../waiting.js";
import { publish, type Member } from "./membership-actions.js";
import { isMember } from "./node-changes.js";
import { publicationOf, type Publication } from "./publication.js";

interface Recipient extends Member {
  /** The state that it is thought to have. */
  base: ClusterState | undefined;
  isBusy: boolean;
  /** It is to have this version without waiting for a batch. */
  dueVersion: number;
}

interface Delivery {
  readonly version: number;
  readonly awaited: Set<Recipient>;
  readonly finish: () => void;
}

const RETRY_MILLIS = 250;
/** A silent node has been failed by then. */
const DELIVERY_MILLIS = 5000;
/** In a cluster with no more nodes than this, a batch would save too little to wait for. */
const FEW_NODES = 32;
export const PUBLISH_BATCH_MILLIS = 200;

/**
 * Sends committed states to the other nodes. Each has one message in flight at most, so a slow one delays nobody and
 * gets all that it missed as one diff. In a large cluster a change goes at once only to the nodes whose copies it
 * concerns, and to the others with the next batch, unless it changes who the members are.
 */
export class Publisher {
  readonly #options: ClusterOptions;
  readonly #recipients = new Map<string, Recipient>();
  /** From each base in use to the current state. Nodes that keep up share one. */
  readonly #updates = new Map<ClusterState | undefined, Publication>();
  readonly #deliveries = new Set<Delivery>();
  #state: ClusterState;
  #cancelBatch: Cancel | undefined;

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
    if (state.nodes !== previous.nodes || state.nodes.size <= FEW_NODES) return this.#sendTo(state.nodes.keys());
    this.#sendTo(nodesConcerned(previous, state));
    this.#cancelBatch ??= this.#options.clock.after(PUBLISH_BATCH_MILLIS, () => {
      this.#cancelBatch = undefined;
      this.#sendTo(this.#recipients.keys());
    });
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
    this.#cancelBatch?.();
    this.#recipients.clear();
    for (const { finish } of this.#deliveries) finish();
  }

  #sendTo(nodeIds: Iterable<string>): void {
    for (const id of nodeIds) {
      const recipient = this.#recipients.get(id);
      if (!recipient) continue;
      recipient.dueVersion = this.#state.version;
      if (!recipient.isBusy) void this.#catchUp(recipient);
    }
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
      this.#recipients.set(id, { id, incarnation, base, isBusy: false, dueVersion: 0 });
    }
  }

  async #catchUp(recipient: Recipient): Promise<void> {
    const { transport, clock, logger } = this.#options;
    recipient.isBusy = true;
    while (this.#recipients.get(recipient.id) === recipient && (recipient.base?.version ?? 0) < recipient.dueVersion) {
      const state = this.#state;
      try {
        const publication = this.#updateFrom(recipient.base);
        recipient.base = (await transport.send(recipient.id, publish, publication)) ? state : undefined;
        if (recipient.base) this.#stopAwaiting(recipient, state.version);
      } catch (error) {
        logger.debug({ err: error, node: recipient.id, version: state.version }, "failed to publish the cluster state");
        await sleep(clock, RETRY_MILLIS);
      }
    }
    recipient.isBusy = false;
  }

  #updateFrom(base: ClusterState | undefined): Publication {
    const update = this.#updates.get(base) ?? publicationOf(this.#state, base);
    this.#updates.set(base, update);
    return update;
  }
}

/** The nodes that have, or had, a copy of a shard that has changed, or whose index's mapping or settings have. */
function nodesConcerned(previous: ClusterState, next: ClusterState): Set<string> {
  const concerned = new Set<string>();
  const note = (copies: readonly ShardCopy[] = []): void => {
    for (const { nodeId } of copies) if (nodeId !== undefined) concerned.add(nodeId);
  };
  for (const { before = [], after = [] } of changesBetween(previous.routing, next.routing)) {
    for (const [shard, copies] of before.entries()) if (copies !== after[shard]) note(copies);
    for (const [shard, copies] of after.entries()) if (copies !== before[shard]) note(copies);
  }
  for (const { before, after } of changesBetween(previous.indices, next.indices)) {
    if (!after) continue;
    // Without a change of in-sync sets, it is the index itself that has changed.
    const isWhole =
      before?.inSync === after.inSync || before?.mapping !== after.mapping || before.settings !== after.settings;
    next.routing.get(after.uuid)?.forEach((copies, shard) => {
      if (isWhole || before.inSync[shard] !== after.inSync[shard]) note(copies);
    });
  }
  return concerned;
}
