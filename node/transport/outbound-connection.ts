import type { Cancel } from "../base/clock.js";
import { TrawlError } from "../base/errors.js";
import { onAbort } from "../base/on-abort.js";
import { formatBytes } from "../base/units.js";
import type { Dial, Link } from "./link.js";
import type { Hello, Message, Wire } from "./protocol.js";
import { SilenceWatch } from "./silence-watch.js";
import { cancelled, disconnected, notConnected } from "./transport-errors.js";

export interface Destination extends Pick<Hello, "to" | "lane"> {
  readonly address: string;
}

interface Waiter {
  readonly resolve: (response: unknown) => void;
  readonly reject: (error: TrawlError) => void;
  readonly stopListening: (() => void) | undefined;
  /** Until it is sent. */
  frame: Uint8Array | undefined;
}

/** Carries this node's requests to another, on one lane. Once closed it is never used again. */
export class OutboundConnection {
  readonly #link: Link;
  readonly #waiting = new Map<number, Waiter>();
  readonly #cancelTimeout: Cancel;
  readonly #silence: SilenceWatch;
  #state: "connecting" | "open" | "closed" = "connecting";
  #unsentBytes = 0;
  #lastId = 0;

  /** `onLost` hears of a close that `close` did not ask for. */
  constructor(
    private readonly wire: Wire,
    dial: Dial,
    readonly destination: Destination,
    private readonly onLost: () => void,
  ) {
    const { address, to, lane } = destination;
    this.#silence = new SilenceWatch(wire.clock, wire.limits.silenceMillis, {
      isWaiting: () => !this.isIdle,
      ping: () => this.#write(["ping"]),
      giveUp: (reason) => this.#lose(reason),
    });
    this.#link = dial(address, {
      opened: () => {
        if (this.#state === "connecting") this.#write(["hello", { from: wire.identity, to, lane }]);
      },
      receiving: () => this.#silence.heard(),
      received: (frame) => {
        this.#silence.heard();
        const problem = this.#state === "closed" ? undefined : wire.read(frame, (message) => this.#receive(message));
        if (problem) this.#lose(problem);
      },
      closed: (reason) => this.#lose(reason),
    });
    const { handshakeMillis } = wire.limits;
    this.#cancelTimeout = wire.clock.after(handshakeMillis, () => this.#lose(`no answer in [${handshakeMillis}ms]`));
  }

  get isIdle(): boolean {
    return this.#waiting.size === 0;
  }

  request(action: string, request: unknown, signal: AbortSignal | undefined): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      const frame = this.wire.encode(["request", id, action, request]);
      const queuedBytes = this.#unsentBytes + this.#link.queuedBytes;
      if (!this.wire.hasRoom(queuedBytes, frame.length)) {
        const reason = `rejected execution: [${formatBytes(queuedBytes)}] wait to be sent to ${this.#name} already`;
        throw new TrawlError(429, "es_rejected_execution_exception", reason);
      }
      const stopListening = signal && onAbort(signal, () => this.#cancel(id, action));
      const isOpen = this.#state === "open";
      this.#waiting.set(id, { resolve, reject, stopListening, frame: isOpen ? undefined : frame });
      if (isOpen) this.#send(frame);
      else this.#unsentBytes += frame.length;
    });
  }

  close(reason: string): void {
    if (this.#state === "closed") return;
    const error =
      this.#state === "open"
        ? disconnected(`the connection to ${this.#name} has closed: ${reason}`)
        : notConnected(`cannot connect to ${this.#name}: ${reason}`);
    this.#state = "closed";
    this.#cancelTimeout();
    this.#silence.stop();
    this.#link.close();
    for (const id of this.#waiting.keys()) this.#take(id)?.reject(error);
  }

  get #name(): string {
    const { address, to } = this.destination;
    return to ? `node [${to.nodeId}] at [${address}]` : `[${address}]`;
  }

  #lose(reason: string): void {
    if (this.#state === "closed") return;
    this.close(reason);
    this.onLost();
  }

  #write(message: Message): void {
    this.wire.write(this.#link, this.wire.encode(message));
  }

  #send(request: Uint8Array): void {
    this.wire.write(this.#link, request);
    this.#silence.start();
  }

  #receive(message: Message): void {
    if (this.#state === "connecting") {
      if (message[0] === "welcome") return this.#open();
      if (message[0] === "refusal") return this.#lose(message[1]);
    } else if (message[0] === "pong") {
      return;
    } else if (message[0] === "response") {
      return this.#take(message[1])?.resolve(message[2]);
    } else if (message[0] === "failure") {
      const error = TrawlError.fromData(message[2]);
      return this.#take(message[1])?.reject(error);
    }
    throw new Error(`unexpected [${message[0]}]`);
  }

  #open(): void {
    this.#state = "open";
    this.#cancelTimeout();
    this.wire.stats.outboundConnections++;
    for (const waiter of this.#waiting.values()) {
      this.#send(waiter.frame!);
      waiter.frame = undefined;
    }
    this.#unsentBytes = 0;
  }

  #cancel(id: number, action: string): void {
    this.#take(id)?.reject(cancelled(action));
    if (this.#state === "open") this.#write(["cancel", id]);
  }

  #take(id: number): Waiter | undefined {
    const waiter = this.#waiting.get(id);
    this.#waiting.delete(id);
    this.#unsentBytes -= waiter?.frame?.length ?? 0;
    waiter?.stopListening?.();
    return waiter;
  }
}
