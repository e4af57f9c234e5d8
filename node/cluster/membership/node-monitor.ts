import type { Cancel } from "../../base/clock.js";
import { TrawlError } from "../../base/errors.js";
import type { DiskUsage } from "../change.js";
import type { ClusterOptions } from "../cluster-options.js";
import type { ClusterState, NodeInfo } from "../cluster-state.js";
import { every } from "../waiting.js";
import { ping } from "./membership-actions.js";
import { isMember } from "./node-changes.js";
import { PING_MILLIS, SILENT_PINGS, SILENT_PINGS_OF_PREDECESSOR } from "./timings.js";

export interface MonitorListener {
  onFailure(node: NodeInfo, reason: string): void;
  onDiskUsage(nodeId: string, usage: DiskUsage): void;
}

interface Watch {
  readonly node: NodeInfo;
  status: "unconfirmed" | "alive" | "failed";
  /** While a ping is unanswered: how many more intervals it may take. */
  patience: number | undefined;
}

/** The master's failure detector. */
export class NodeMonitor {
  /** Settles once each node that the master inherited has answered or failed. */
  readonly rollCall: Promise<void>;
  readonly #options: ClusterOptions;
  readonly #listener: MonitorListener;
  readonly #watches = new Map<string, Watch>();
  readonly #uncalled = new Set<string>();
  #endRollCall!: () => void;
  #stopTicking: Cancel | undefined;

  constructor(options: ClusterOptions, inherited: ClusterState, listener: MonitorListener) {
    this.#options = options;
    this.#listener = listener;
    this.rollCall = new Promise((resolve) => (this.#endRollCall = resolve));
    this.watch(inherited);
    for (const [id, watch] of this.#watches) {
      this.#uncalled.add(id);
      if (id === inherited.masterNodeId) watch.patience = SILENT_PINGS_OF_PREDECESSOR;
    }
    if (this.#uncalled.size === 0) this.#endRollCall();
  }

  get failed(): NodeInfo[] {
    return [...this.#watches.values()].filter(({ status }) => status === "failed").map(({ node }) => node);
  }

  /** From now on watches exactly the other nodes of this state. */
  watch(state: ClusterState): void {
    for (const [id, { node }] of this.#watches) if (!isMember(state, node)) this.#drop(id);
    for (const node of state.nodes.values()) {
      if (node.id === this.#options.node.id || this.#watches.has(node.id)) continue;
      const watch: Watch = { node, status: "unconfirmed", patience: undefined };
      this.#watches.set(node.id, watch);
      this.#stopTicking ??= every(this.#options.clock, PING_MILLIS, () => this.#tick());
      this.#ping(watch);
    }
  }

  /** For a failed node that is a member still, or again: the next `watch` gives it a new chance. */
  pardon(node: NodeInfo): void {
    if (this.#watches.get(node.id)?.node === node) this.#drop(node.id);
  }

  /** Before a node has answered, the connection may be its earlier incarnation's. Its first ping decides then. */
  disconnected(nodeId: string): void {
    const watch = this.#watches.get(nodeId);
    if (watch?.status === "alive") this.#fail(watch, "its connection closed");
  }

  stop(): void {
    this.#stopTicking?.();
    this.#watches.clear();
    this.#endRollCall();
  }

  #tick(): void {
    for (const watch of this.#watches.values()) {
      if (watch.status === "failed") continue;
      if (watch.patience === undefined) this.#ping(watch);
      else if (--watch.patience === 0) this.#fail(watch, "it does not answer pings");
    }
  }

  #ping(watch: Watch): void {
    const { id, incarnation } = watch.node;
    watch.patience = SILENT_PINGS;
    this.#options.transport.send(id, ping, { masterNodeId: this.#options.node.id, to: { id, incarnation } }).then(
      ({ diskUsage }) => {
        if (!this.#isOpen(watch)) return;
        watch.status = "alive";
        watch.patience = undefined;
        if (diskUsage) this.#listener.onDiskUsage(id, diskUsage);
        this.#called(id);
      },
      (error) => this.#fail(watch, TrawlError.from(error).message),
    );
  }

  #isOpen(watch: Watch): boolean {
    return this.#watches.get(watch.node.id) === watch && watch.status !== "failed";
  }

  #fail(watch: Watch, reason: string): void {
    if (!this.#isOpen(watch)) return;
    watch.status = "failed";
    this.#listener.onFailure(watch.node, reason);
    this.#called(watch.node.id);
  }

  #drop(id: string): void {
    this.#watches.delete(id);
    this.#called(id);
  }

  #called(id: string): void {
    if (this.#uncalled.delete(id) && this.#uncalled.size === 0) this.#endRollCall();
  }
}
