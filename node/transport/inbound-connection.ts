import { Overloaded } from "../base/admission/overloaded.js";
import { expectRepliesRead } from "../base/admission/reply-room.js";
import type { Cancel } from "../base/clock.js";
import { TrawlError } from "../base/errors.js";
import { freeBytes } from "../base/free-bytes.js";
import { WIRE_VERSION } from "./codec.js";
import type { Handlers } from "./handlers.js";
import type { Link, LinkListener } from "./link.js";
import { objection, type Hello, type Lane, type Message, type Wire } from "./protocol.js";

interface Running {
  readonly abort: AbortController;
  readonly answered: Promise<void>;
}

/** Answers the requests of another node, on one lane. */
export class InboundConnection implements LinkListener {
  /** Known once the other node is welcome. */
  lane: Lane | undefined;
  /** The frame that found the queue empty may be larger than the queue, and must not shut out those behind it. */
  #leadingBytes = 0;
  readonly #running = new Map<number, Running>();
  readonly #cancelTimeout: Cancel;
  #isClosed = false;
  #receivingSince: number | undefined;

  constructor(
    private readonly wire: Wire,
    private readonly link: Link,
    private readonly handlers: Handlers,
    private readonly onClose: () => void,
  ) {
    this.#cancelTimeout = wire.clock.after(wire.limits.handshakeMillis, () => this.close());
  }

  /** A ping may be stuck behind a large request, so one that is slow to arrive is answered like a ping. */
  receiving(): void {
    const now = this.wire.clock.elapsed();
    this.#receivingSince ??= now;
    if (this.#isClosed || !this.lane || now - this.#receivingSince < this.wire.limits.silenceMillis / 4) return;
    this.#receivingSince = now;
    this.#write(this.wire.encode(["pong"]));
  }

  received(frame: Uint8Array): void {
    this.#receivingSince = undefined;
    if (this.#isClosed) return;
    if (this.lane === undefined && frame[0] !== WIRE_VERSION) {
      return this.#refuse(`it speaks version [${WIRE_VERSION}] of the protocol, not [${frame[0]}]`);
    }
    if (this.wire.read(frame, (message) => this.#receive(message))) this.close();
  }

  closed(): void {
    this.close();
  }

  /** Resolves once the handlers that are running now have ended. */
  async finishRequests(): Promise<void> {
    await Promise.all([...this.#running.values()].map(({ answered }) => answered));
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#cancelTimeout();
    this.link.close();
    this.onClose();
    for (const { abort } of this.#running.values()) abort.abort();
  }

  #receive(message: Message): void {
    if (this.lane === undefined) {
      if (message[0] === "hello") return this.#greet(message[1]);
    } else if (message[0] === "request") {
      const [, id, action, request] = message;
      const abort = new AbortController();
      this.#running.set(id, { abort, answered: this.#answer(id, action, request, abort.signal) });
      return;
    } else if (message[0] === "ping") {
      return this.#write(this.wire.encode(["pong"]));
    } else if (message[0] === "cancel") {
      return this.#running.get(message[1])?.abort.abort();
    }
    throw new Error(`unexpected [${message[0]}]`);
  }

  /** The other node hangs up once it has read this, or else the handshake's timer does. */
  #refuse(reason: string): void {
    this.#write(this.wire.encode(["refusal", reason]));
  }

  #greet(hello: Hello): void {
    const reason = objection(this.wire.identity, hello);
    if (reason !== undefined) return this.#refuse(reason);
    this.lane = hello.lane;
    this.#cancelTimeout();
    this.#write(this.wire.encode(["welcome"]));
  }

  async #answer(id: number, action: string, request: unknown, signal: AbortSignal): Promise<void> {
    let frame: Uint8Array | undefined;
    try {
      const response = await this.handlers.run(action, request, signal);
      const definition = this.handlers.definitionOf(action)!;
      const approve = definition.isRead?.(request as never) ? this.#expectRoomForRead : undefined;
      try {
        if (!signal.aborted) frame = this.wire.encode(["response", id, response], approve);
      } finally {
        for (const bytes of definition.spentBy?.(response) ?? []) freeBytes(bytes);
      }
    } catch (error) {
      if (!signal.aborted) frame = this.#encodeFailure(id, error);
    }
    this.#running.delete(id);
    if (frame) this.#write(frame);
  }

  /** A read may have only half of the queue, which leaves room for refusals and for the answers to writes. */
  readonly #expectRoomForRead = (frameBytes: number): void => {
    const { wire, link } = this;
    if (!wire.hasRoom(2 * link.queuedBytes, frameBytes))
      throw new Overloaded("responses are waiting for the node that asked");
    // The queues to many nodes add up. An empty one takes any frame, so that a node which reads is always served.
    if (wire.memory && link.queuedBytes > 0) expectRepliesRead(wire.memory, frameBytes);
  };

  #encodeFailure(id: number, error: unknown): Uint8Array {
    try {
      return this.wire.encode(["failure", id, TrawlError.from(error).toData()]);
    } catch (unsendable) {
      return this.wire.encode(["failure", id, TrawlError.from(unsendable).toData()]);
    }
  }

  /** A node that has stopped reading cannot be told anything, and the close tells it that outcomes are unknown. */
  #write(frame: Uint8Array): void {
    const { queuedBytes } = this.link;
    if (queuedBytes === 0) this.#leadingBytes = frame.length;
    if (this.wire.hasRoom(Math.max(0, queuedBytes - this.#leadingBytes), frame.length))
      return this.wire.write(this.link, frame);
    this.wire.logger.warn({ queued_bytes: queuedBytes }, "closing a connection whose node reads no responses");
    this.close();
  }
}
