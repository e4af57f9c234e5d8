import { illegalArgument } from "../../base/errors.js";
import type { ClusterOptions } from "../cluster-options.js";
import type { ClusterState, NodeInfo } from "../cluster-state.js";
import type { Committed } from "../master-actions.js";
import type { Leader } from "../master-service.js";
import { Master } from "../master.js";
import type { StateStore } from "../store/state-store.js";
import { sleep, withTimeout } from "../waiting.js";
import { DiskReports } from "./disk-reports.js";
import { isNewer, type Follower } from "./follower.js";
import { ping, type Dismissal, type JoinRequest, type Member } from "./membership-actions.js";
import { addMember, isMember, removeMember, takeOver } from "./node-changes.js";
import { NodeMonitor } from "./node-monitor.js";
import { Publisher } from "./publisher.js";
import { GREETING_MILLIS, PING_MILLIS } from "./timings.js";

interface Attendee extends Member {
  dismiss(dismissal: Dismissal): void;
}

/** One spell of this node as the master: it commits changes, publishes them, and admits and fails nodes. */
export class Leadership implements Leader {
  readonly master: Master;
  readonly monitor: NodeMonitor;
  readonly disks: DiskReports;
  /** Settles when the first commit has made this node the master. Nothing else may be submitted before. */
  readonly established: Promise<void>;
  readonly #options: ClusterOptions;
  readonly #follower: Follower;
  readonly #publisher: Publisher;
  readonly #attendees = new Map<string, Attendee>();
  #nodes: ClusterState["nodes"];
  #isOver = false;

  constructor(options: ClusterOptions, store: StateStore, inherited: ClusterState, follower: Follower) {
    this.#options = options;
    this.#follower = follower;
    this.#nodes = inherited.nodes;
    options.transport.setPeers(inherited.nodes);
    this.disks = new DiskReports(options.clock, () =>
      this.#onceEstablished(() => this.master.reallocate("disk-usage")),
    );
    this.master = new Master(inherited, { ...options, store, diskUsage: this.disks.usage }, (state) =>
      this.#committed(state),
    );
    this.#publisher = new Publisher(options, inherited);
    this.monitor = new NodeMonitor(options, inherited, {
      onFailure: (node, reason) => this.#onceEstablished(() => void this.#remove(node, reason)),
      onDiskUsage: (nodeId, usage) => this.disks.record(nodeId, usage),
    });
    if (follower.diskUsage) this.disks.record(options.node.id, follower.diskUsage);
    this.established = this.#establish();
  }

  async join({ node, clusterUuid, ...applied }: JoinRequest): Promise<Committed> {
    const { state } = this.master;
    if (clusterUuid !== state.clusterUuid) throw illegalArgument(`this is not cluster [${clusterUuid}]`);
    if (isNewer(applied, state)) {
      throw illegalArgument(
        `the node has version [${applied.version}] of the cluster state, the master [${state.version}]`,
      );
    }
    if (!isMember(state, node)) await this.#admit(node);
    return this.master.submit(`node-join [${node.name}]`, (next, context) => addMember(next, node, context));
  }

  attend(member: Member): Promise<Dismissal> {
    if (!isMember(this.master.state, member)) return Promise.resolve("removed");
    // An earlier request is one that the node has given up.
    this.#attendees.get(member.id)?.dismiss("master_resigned");
    return new Promise((dismiss) => this.#attendees.set(member.id, { ...member, dismiss }));
  }

  delivered(version: number): Promise<void> {
    return this.#publisher.delivered(version);
  }

  async stop(): Promise<void> {
    this.#isOver = true;
    this.monitor.stop();
    this.disks.stop();
    this.#publisher.stop();
    for (const attendee of this.#attendees.values()) attendee.dismiss("master_resigned");
    await this.master.stop();
  }

  async #establish(): Promise<void> {
    const { node, identity } = this.#follower;
    if (!isMember(this.master.state, node)) await this.monitor.rollCall;
    await this.master.submit("elected-as-master", (state, context) =>
      takeOver(state, { node, clusterName: identity.name, failed: this.monitor.failed }, context),
    );
    identity.pin(this.master.state);
  }

  #onceEstablished(job: () => void): void {
    this.established.then(job, () => undefined);
  }

  async #admit(node: NodeInfo): Promise<void> {
    // After a full stop the state still shows dead nodes with their primaries. A node that came back first would be
    // made their replica, and lose its place in the in-sync set.
    await this.monitor.rollCall;
    const earlier = this.master.state.nodes.get(node.id);
    if (earlier && earlier.transportAddress !== node.transportAddress) {
      const isRunning = await this.#greet(earlier).then(
        () => true,
        () => false,
      );
      if (isRunning) throw illegalArgument(`node [${earlier.name}] has the id [${node.id}] too: was its data copied?`);
    }
    // A node that the master cannot reach would fail, and join again, for ever.
    await this.#greet(node);
    this.#options.logger.info({ node: node.name, address: node.transportAddress }, "a node joins");
  }

  async #greet({ id, incarnation, transportAddress = "" }: NodeInfo): Promise<void> {
    const { transport, clock, node } = this.#options;
    const request = { masterNodeId: node.id, to: { id, incarnation } };
    const { diskUsage } = await withTimeout(clock, GREETING_MILLIS, (signal) =>
      transport.sendTo(transportAddress, ping, request, signal),
    );
    if (diskUsage && !this.#isOver) this.disks.record(id, diskUsage);
  }

  async #remove(node: NodeInfo, reason: string): Promise<void> {
    this.#options.logger.warn({ node: node.name, reason }, "a node has failed");
    const removal = this.master.submit(`node-failed [${node.name}]`, (state, context) =>
      removeMember(state, node, context),
    );
    const isCommitted = await removal.then(
      () => true,
      () => false,
    );
    if (!isCommitted) await sleep(this.#options.clock, PING_MILLIS);
    if (this.#isOver) return;
    this.monitor.pardon(node);
    this.monitor.watch(this.master.state);
  }

  #committed(state: ClusterState): void {
    if (this.#isOver) return;
    this.#follower.lead(state);
    this.#publisher.publish(state);
    if (state.nodes === this.#nodes) return;
    this.#nodes = state.nodes;
    this.monitor.watch(state);
    this.disks.keepOnly(state);
    for (const [id, attendee] of this.#attendees) {
      if (isMember(state, attendee)) continue;
      this.#attendees.delete(id);
      attendee.dismiss("removed");
    }
  }
}
