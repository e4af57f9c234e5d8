import type { Cancel } from "../../base/clock.js";
import { illegalArgument, TrawlError } from "../../base/errors.js";
import { AppliedState } from "../applied-state.js";
import type { DiskUsage } from "../change.js";
import type { ClusterOptions } from "../cluster-options.js";
import { EMPTY_STATE, type ClusterState, type NodeInfo } from "../cluster-state.js";
import { every } from "../waiting.js";
import { ClusterIdentity } from "./cluster-identity.js";
import { attend, ping, publish, type PingRequest } from "./membership-actions.js";
import { isMember } from "./node-changes.js";
import { readPublication, type Publication } from "./publication.js";
import { PING_MILLIS, SILENT_PINGS } from "./timings.js";

type Stamp = Pick<ClusterState, "epoch" | "version">;

export function isNewer(a: Stamp, b: Stamp): boolean {
  return a.epoch === b.epoch ? a.version > b.version : a.epoch > b.epoch;
}

const RESIGNED = "it has resigned";

interface Attachment {
  readonly masterNodeId: string;
  silentPings: number;
  readonly release: Cancel;
}

/** Every node's side of membership: it applies the states that are committed, and knows whether it has a master. */
export class Follower {
  readonly view: AppliedState;
  readonly identity: ClusterIdentity;
  /** As it asks to join. */
  node: NodeInfo;
  diskUsage: DiskUsage | undefined;
  /** Hears when the master says that this node is no member any more. */
  onRemoved: (() => void) | undefined;
  readonly #options: ClusterOptions;
  /** As it was committed. The view differs from it in showing no master while there is no attachment. */
  #state: ClusterState;
  #attachment: Attachment | undefined;

  constructor(options: ClusterOptions) {
    const { node, transport, clock, logger } = options;
    this.#options = options;
    this.node = node;
    this.identity = new ClusterIdentity(options);
    const { name: clusterName, uuid: clusterUuid = "" } = this.identity;
    this.#state = { ...EMPTY_STATE, clusterName, clusterUuid, nodes: new Map([[node.id, node]]) };
    this.view = new AppliedState(this.#state, clock, logger);
    transport.handle(publish, (publication) => this.#receive(publication));
    transport.handle(ping, (request) => this.#answerPing(request));
  }

  /** Applies a state that this node has committed itself. */
  lead(state: ClusterState): void {
    if (isNewer(state, this.#state)) this.#apply(state);
  }

  /** After a join that committed nothing, as the master had never given up on this node. */
  rejoined(masterNodeId: string, version: number): void {
    const state = this.#state;
    if (!this.#attachment && state.masterNodeId === masterNodeId && state.version >= version) this.#apply(state);
  }

  lose(masterNodeId: string, reason: string): void {
    if (this.#attachment?.masterNodeId !== masterNodeId) return;
    const level = this.node.stopping || reason === RESIGNED ? "info" : "warn";
    this.#options.logger[level]({ master: this.#state.nodes.get(masterNodeId)?.name, reason }, "lost the master");
    this.#detach();
    this.view.apply({ ...this.#state, masterNodeId: undefined });
  }

  close(): void {
    if (this.view.hasLeft) return;
    this.#detach();
    this.view.hasLeft = true;
    this.view.apply({ ...this.#state, masterNodeId: undefined });
  }

  #answerPing({ masterNodeId, to }: PingRequest): { diskUsage: DiskUsage | undefined } {
    if (this.view.hasLeft || to.id !== this.node.id || to.incarnation !== this.node.incarnation) {
      throw new TrawlError(503, "node_closed_exception", "its process has stopped");
    }
    const sickness = this.#options.sickness?.();
    if (sickness !== undefined) throw new TrawlError(503, "node_unhealthy_exception", sickness);
    if (this.#attachment?.masterNodeId === masterNodeId) this.#attachment.silentPings = 0;
    return { diskUsage: this.diskUsage };
  }

  #receive(publication: Publication): boolean {
    const current = this.#state;
    this.identity.checkUuid(publication.clusterUuid);
    if (!isNewer(publication, current)) return true;
    const isWhole = publication.baseVersion === undefined;
    if (!isWhole && (publication.baseVersion !== current.version || publication.epoch !== current.epoch)) {
      this.view.received.incompatibleDiffs++;
      return false;
    }
    this.view.received[isWhole ? "fullStates" : "compatibleDiffs"]++;
    const state = readPublication(publication, current);
    if (!isMember(state, this.node)) throw illegalArgument("the state is meant for another incarnation of this node");
    this.#apply(state);
    return true;
  }

  #apply(state: ClusterState): void {
    if (this.view.hasLeft) return;
    const { masterNodeId } = state;
    if (state.nodes !== this.#state.nodes) this.#options.transport.setPeers(state.nodes);
    this.#state = state;
    if (masterNodeId !== undefined && masterNodeId !== this.#attachment?.masterNodeId) this.#attach(masterNodeId);
    this.view.apply(state);
  }

  #attach(masterNodeId: string): void {
    const { transport, clock, logger } = this.#options;
    this.#detach();
    if (masterNodeId === this.node.id) {
      this.#attachment = { masterNodeId, silentPings: 0, release: () => undefined };
      return;
    }
    logger.info({ master: this.#state.nodes.get(masterNodeId)?.name }, "following a master");
    const lose = (reason: string): void => {
      if (this.#attachment === attachment) this.lose(masterNodeId, reason);
    };
    const request = new AbortController();
    const stopTicking = every(clock, PING_MILLIS, () => {
      if (++attachment.silentPings > SILENT_PINGS) lose("it sends no pings");
    });
    const release = (): void => {
      stopTicking();
      request.abort();
    };
    const attachment: Attachment = { masterNodeId, silentPings: 0, release };
    this.#attachment = attachment;
    const { id, incarnation } = this.node;
    transport.send(masterNodeId, attend, { id, incarnation }, request.signal).then(
      (dismissal) => {
        if (dismissal === "removed") this.onRemoved?.();
        lose(dismissal === "removed" ? "it has removed this node" : RESIGNED);
      },
      (error) => lose(TrawlError.from(error).message),
    );
  }

  #detach(): void {
    this.#attachment?.release();
    this.#attachment = undefined;
  }
}
