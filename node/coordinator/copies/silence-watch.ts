/**
 * Tells a frozen node from a slow one without the master's help. While a request waits, its node is pinged on the
 * control lane. A main thread does only I/O, so a node that is merely busy answers, and its request may take any time.
 */
import { defineAction, type Action } from "../../base/action.js";
import type { Clock } from "../../base/clock.js";
import { TrawlError } from "../../base/errors.js";
import { onAbort } from "../../base/on-abort.js";
import type { ClusterView } from "../../cluster/cluster-state.js";
import type { Transport } from "../../transport/transport.js";

export interface WatchOptions {
  readonly signal?: AbortSignal;
  /** Whether another node could take the request, so that it need not wait for a silent one. */
  readonly canMove?: () => boolean;
}

interface Waiter {
  readonly canMove: WatchOptions["canMove"];
  abandon(error: TrawlError): void;
}

interface WatchedNode {
  readonly waiters: Set<Waiter>;
  /** Since the node was last heard. Ticks rather than time, so that a pause of this process counts against nobody. */
  quietTicks: number;
  pinging: boolean;
}

const TICK_MILLIS = 250;
const SILENT_TICKS = 5;
const HOPELESS_TICKS = 20;

/** The type of the error of a request that had nowhere else to go, and has waited long enough. */
export const GAVE_UP = "receive_timeout_transport_exception";

const ping = defineAction<undefined, void>("reads/ping", "control");

export class SilenceWatch {
  readonly #nodes = new Map<string, WatchedNode>();

  constructor(private readonly parts: { clock: Clock; cluster: ClusterView; transport: Transport }) {
    parts.transport.handle(ping, () => undefined);
  }

  isSilent(nodeId: string): boolean {
    return (this.#nodes.get(nodeId)?.quietTicks ?? 0) >= SILENT_TICKS;
  }

  /** As `Transport.send`, but it fails with a 503 if the node falls silent. */
  async send<Request, Response>(
    nodeId: string,
    action: Action<Request, Response>,
    request: Request,
    { signal, canMove }: WatchOptions = {},
  ): Promise<Response> {
    const { transport } = this.parts;
    if (nodeId === transport.localNodeId || signal?.aborted) return transport.send(nodeId, action, request, signal);
    const node = this.#watch(nodeId);
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    let silence: TrawlError | undefined;
    const abandon = (error: TrawlError): void => {
      silence = error;
      abort();
    };
    const waiter = { canMove, abandon };
    node.waiters.add(waiter);
    const stopListening = signal && onAbort(signal, abort);
    try {
      const response = await transport.send(nodeId, action, request, controller.signal);
      node.quietTicks = 0;
      return response;
    } catch (error) {
      throw silence ?? error;
    } finally {
      node.waiters.delete(waiter);
      stopListening?.();
    }
  }

  #watch(nodeId: string): WatchedNode {
    const known = this.#nodes.get(nodeId);
    if (known) return known;
    const node: WatchedNode = { waiters: new Set(), quietTicks: 0, pinging: false };
    this.#nodes.set(nodeId, node);
    this.parts.clock.after(TICK_MILLIS, () => this.#tick(nodeId, node));
    return node;
  }

  /** A node that has gone quiet stays watched until it speaks or leaves the cluster, so that reads keep away from it. */
  #tick(nodeId: string, node: WatchedNode): void {
    const { clock, cluster, transport } = this.parts;
    const isSettled = node.quietTicks === 0 || !cluster.state.nodes.has(nodeId) || cluster.hasLeft;
    if (node.waiters.size === 0 && isSettled) return void this.#nodes.delete(nodeId);
    clock.after(TICK_MILLIS, () => this.#tick(nodeId, node));
    node.quietTicks++;
    if (!node.pinging) {
      node.pinging = true;
      transport.send(nodeId, ping, undefined).then(
        () => Object.assign(node, { pinging: false, quietTicks: 0 }),
        () => Object.assign(node, { pinging: false }),
      );
    }
    if (node.quietTicks < SILENT_TICKS) return;
    const reason = `node [${nodeId}] has been silent for [${node.quietTicks * TICK_MILLIS}ms]`;
    for (const waiter of node.waiters) {
      if (node.quietTicks >= HOPELESS_TICKS) waiter.abandon(new TrawlError(503, GAVE_UP, reason));
      else if (waiter.canMove?.()) waiter.abandon(new TrawlError(503, "node_disconnected_exception", reason));
    }
  }
}
