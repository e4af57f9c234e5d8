import type { Action } from "./action.js";
import { TrawlError, type ErrorData } from "./errors.js";
import { MIB } from "./units.js";

/** One end of a message pipe: a `Worker`, its `parentPort`, or a test's stand-in. */
export interface Port {
  postMessage(message: unknown, transfer?: readonly ArrayBuffer[]): void;
  on(event: "message", listener: (message: unknown) => void): unknown;
}

/** A handler adds to `transfer` the buffers of its response that should move rather than be copied. */
export type ChannelHandler<Request, Response> = (
  request: Request,
  transfer: ArrayBuffer[],
) => Response | Promise<Response>;

// Arrays, because they clone faster than objects. A request with id 0 wants no response.
type Message =
  | readonly [kind: "request", id: number, request: unknown, action: string]
  | readonly [kind: "response", id: number, response: unknown]
  | readonly [kind: "failure", id: number, error: ErrorData];

/** Whether a message that a `Channel` has posted wants no response. */
export function isNotification(message: unknown): boolean {
  return (message as Message)[1] === 0;
}

/** The buffers worth transferring, of arrays that the sender has done with. Cloning one would make two more copies. */
export function largeBuffers(arrays: Iterable<Uint8Array | undefined>): ArrayBuffer[] {
  const buffers: ArrayBuffer[] = [];
  for (const array of arrays) {
    if (array && array.length >= MIB && array.length === array.buffer.byteLength)
      buffers.push(array.buffer as ArrayBuffer);
  }
  return buffers;
}

/** Hears of the calls that one side of a channel makes. */
export interface CallWatcher {
  onCall(): void;
  onAnswer(): void;
}

interface Waiter {
  resolve(response: unknown): void;
  reject(error: TrawlError): void;
}

/**
 * Requests and responses between two threads, in either direction and in order. Cloning a typed array copies its
 * whole underlying buffer, so never send a view of a pooled Buffer or of the kernels' heap; a Buffer arrives as a
 * Uint8Array.
 */
export class Channel {
  readonly #handlers = new Map<string, ChannelHandler<never, unknown>>();
  /** By the call's id, from 1. Ids are used again, so that a busy channel leaves no garbage. */
  readonly #waiting: (Waiter | undefined)[] = [undefined];
  readonly #freeIds: number[] = [];
  #answered = 0;
  #closedBy: TrawlError | undefined;

  constructor(
    private readonly port: Port,
    private readonly watcher?: CallWatcher,
  ) {
    port.on("message", (message) => this.#receive(message as Message));
  }

  /** How many calls await their response. */
  get load(): number {
    return this.#waiting.length - 1 - this.#freeIds.length;
  }

  /** How many calls have had their response. */
  get answered(): number {
    return this.#answered;
  }

  handle<Request, Response>(action: Action<Request, Response>, handler: ChannelHandler<Request, Response>): void {
    this.#handlers.set(action.name, handler);
  }

  call<Request, Response>(
    action: Action<Request, Response>,
    request: Request,
    transfer?: readonly ArrayBuffer[],
  ): Promise<Response> {
    return new Promise((resolve, reject) => {
      if (this.#closedBy) throw this.#closedBy;
      const id = this.#freeIds.pop() ?? this.#waiting.length;
      this.#waiting[id] = { resolve, reject };
      this.watcher?.onCall();
      try {
        this.#send(["request", id, request, action.name], transfer);
      } catch (error) {
        this.#take(id);
        throw error;
      }
    });
  }

  /** A call without a response. If its handler throws, that is an uncaught fault of the other thread. */
  notify<Request>(action: Action<Request, void>, request: Request): void {
    this.#send(["request", 0, request, action.name]);
  }

  /** Fails every call, waiting or to come. */
  close(reason: TrawlError): void {
    this.#closedBy = reason;
    for (const id of this.#waiting.keys()) this.#take(id)?.reject(reason);
  }

  #send(message: Message, transfer?: readonly ArrayBuffer[]): void {
    this.port.postMessage(message, transfer);
  }

  #receive(message: Message): void {
    const id = message[1];
    if (message[0] === "request") {
      if (id === 0) this.#dispatch(message[3], message[2], []);
      else void this.#answer(id, message[3], message[2]);
      return;
    }
    const waiter = this.#take(id);
    this.#answered++;
    if (message[0] === "response") waiter?.resolve(message[2]);
    else waiter?.reject(TrawlError.fromData(message[2]));
  }

  #take(id: number): Waiter | undefined {
    const waiter = this.#waiting[id];
    if (!waiter) return undefined;
    this.#waiting[id] = undefined;
    this.#freeIds.push(id);
    this.watcher?.onAnswer();
    return waiter;
  }

  #dispatch(action: string, request: unknown, transfer: ArrayBuffer[]): unknown {
    const handler = this.#handlers.get(action);
    if (!handler) throw new Error(`no handler for [${action}]`);
    return handler(request as never, transfer);
  }

  async #answer(id: number, action: string, request: unknown): Promise<void> {
    try {
      const transfer: ArrayBuffer[] = [];
      const response = this.#dispatch(action, request, transfer);
      this.#send(["response", id, response instanceof Promise ? await response : response], transfer);
    } catch (error) {
      this.#send(["failure", id, TrawlError.from(error).toData()]);
    }
  }
}
