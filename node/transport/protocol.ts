/**
 * The node that opens a connection says `hello`. After the `welcome` it sends requests and cancellations, and the
 * other node only answers. After a `refusal` it hangs up.
 */
import type { Action } from "../base/action.js";
import type { Clock } from "../base/clock.js";
import { TrawlError, type ErrorData } from "../base/errors.js";
import type { Logger } from "../base/logger.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import { formatBytes, MIB } from "../base/units.js";
import { decodeMessage, encodeMessage } from "./codec.js";
import type { Link } from "./link.js";
import type { TransportStats } from "./transport.js";

export type Lane = Action<unknown, unknown>["lane"];

export interface Identity {
  readonly clusterName: string;
  readonly nodeId: string;
  readonly incarnation: string;
}

export interface Hello {
  readonly from: Identity;
  /** Whom it expects at this address. Anyone will do for a seed. */
  readonly to: Pick<Identity, "nodeId" | "incarnation"> | undefined;
  readonly lane: Lane;
}

export type Message =
  | readonly [kind: "hello", hello: Hello]
  | readonly [kind: "welcome"]
  | readonly [kind: "refusal", reason: string]
  | readonly [kind: "ping" | "pong"]
  | readonly [kind: "request", id: number, action: string, request: unknown]
  | readonly [kind: "cancel", id: number]
  | readonly [kind: "response", id: number, response: unknown]
  | readonly [kind: "failure", id: number, error: ErrorData];

export interface Limits {
  readonly frameBytes: number;
  /** For each connection and direction. An empty queue takes any one frame. */
  readonly queueBytes: number;
  /** From dialling to the welcome. */
  readonly handshakeMillis: number;
  /** While requests wait. It is longer than the master takes to fail a silent node. */
  readonly silenceMillis: number;
}

/** For a node with memory to spare. See `limitsWithin`. */
export const LIMITS: Limits = {
  frameBytes: 1024 * MIB,
  queueBytes: 512 * MIB,
  handshakeMillis: 5000,
  silenceMillis: 10_000,
};

/** Backstops: admission keeps what is sent far below them. A frame is held twice while it is made or read. */
export function limitsWithin(capacityBytes: number): Pick<Limits, "frameBytes" | "queueBytes"> {
  return {
    frameBytes: Math.min(LIMITS.frameBytes, Math.floor(capacityBytes / 2)),
    queueBytes: Math.min(LIMITS.queueBytes, Math.floor(capacityBytes / 4)),
  };
}

/** What all connections of one node share. */
export class Wire {
  readonly stats: TransportStats = {
    serverOpen: 0,
    outboundConnections: 0,
    rxCount: 0,
    rxBytes: 0,
    txCount: 0,
    txBytes: 0,
  };

  constructor(
    readonly identity: Identity,
    readonly limits: Limits,
    readonly clock: Clock,
    readonly logger: Logger,
    readonly memory?: MemoryLedger,
  ) {}

  encode(message: Message, approve?: (frameBytes: number) => void): Uint8Array {
    return encodeMessage(message, (frameBytes) => {
      if (frameBytes <= this.limits.frameBytes) return approve?.(frameBytes);
      const reason = `a ${message[0]} of [${formatBytes(frameBytes)}] is too large to pass between nodes`;
      throw new TrawlError(413, "transport_serialization_exception", reason);
    });
  }

  hasRoom(queuedBytes: number, frameBytes: number): boolean {
    return queuedBytes === 0 || queuedBytes + frameBytes <= this.limits.queueBytes;
  }

  write(link: Link, frame: Uint8Array): void {
    this.stats.txCount++;
    this.stats.txBytes += frame.length;
    link.send(frame);
  }

  /** Hands a frame to its connection, which throws if the message makes no sense. Returns what was wrong, if anything. */
  read(frame: Uint8Array, receive: (message: Message) => void): string | undefined {
    this.stats.rxCount++;
    this.stats.rxBytes += frame.length;
    try {
      receive(decodeMessage(frame) as Message);
      return undefined;
    } catch (error) {
      const problem = TrawlError.from(error).message;
      this.logger.warn({ problem }, "closing a connection that sent a malformed frame");
      return `it sent a malformed frame: ${problem}`;
    }
  }
}

/** Why this node will not talk to the one that said hello, if it will not. */
export function objection({ clusterName, nodeId, incarnation }: Identity, { from, to }: Hello): string | undefined {
  if (from.clusterName !== clusterName) return `it belongs to cluster [${clusterName}], not [${from.clusterName}]`;
  if (from.nodeId === nodeId && from.incarnation !== incarnation) {
    return `it has the same id [${nodeId}]: one of the two data directories is a copy`;
  }
  if (to && to.nodeId !== nodeId) return `node [${nodeId}] listens there now`;
  if (to && to.incarnation !== incarnation) return "it has restarted";
  return undefined;
}
