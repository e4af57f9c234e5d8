/**
 * A large frame crosses a WebSocket in fragments. TLS joins and encrypts all that a socket has been given at once, so a
 * queue that lay in the socket would be held three times over, and would stall the thread meanwhile.
 */
import type { WebSocket } from "ws";
import { freeBytes } from "../base/free-bytes.js";
import { KIB } from "../base/units.js";

const FRAGMENT_BYTES = 256 * KIB;
/** Enough that the socket does not run dry while the next fragment is handed to it. */
const IN_SOCKET_BYTES = 2 * FRAGMENT_BYTES;

/** Gives a socket its frames in order, no faster than they leave, and frees each once it has left. */
export class FragmentSender {
  /** A set is a queue that stays fast however long it gets. */
  readonly #frames = new Set<Uint8Array>();
  #frameBytes = 0;
  /** How much of the first frame the socket has been given. */
  #offset = 0;

  constructor(
    private readonly socket: WebSocket,
    private readonly onChange: () => void,
  ) {}

  /** A frame counts whole until the socket has the last of it, since it cannot be freed sooner. */
  get queuedBytes(): number {
    return this.#frameBytes + this.socket.bufferedAmount;
  }

  send(frame: Uint8Array): void {
    this.#frameBytes += frame.length;
    this.#frames.add(frame);
    this.#feed();
  }

  /** For when the socket has closed. */
  clear(): void {
    this.#frames.clear();
  }

  readonly #feed = (): void => {
    const { socket } = this;
    for (const frame of this.#frames) {
      for (let fin = false; !fin;) {
        if (socket.bufferedAmount >= IN_SOCKET_BYTES || socket.readyState !== socket.OPEN) return this.onChange();
        const fragment = frame.subarray(this.#offset, (this.#offset += FRAGMENT_BYTES));
        fin = this.#offset >= frame.length;
        socket.send(fragment, { fin }, fin ? (error) => error || this.#sent(frame) : this.#feed);
      }
      this.#offset = 0;
      this.#frameBytes -= frame.length;
      this.#frames.delete(frame);
    }
    this.onChange();
  };

  #sent(frame: Uint8Array): void {
    freeBytes(frame);
    this.#feed();
  }
}

/** Hands each of a socket's frames to `receive`, which must keep no part of it. */
export function receiveFrames(socket: WebSocket, receive: (frame: Uint8Array) => void): void {
  socket.binaryType = "fragments";
  socket.on("message", (message) => {
    const fragments = (Array.isArray(message) ? message : [message]) as Buffer[];
    const frame = fragments.length === 1 ? fragments[0] : Buffer.concat(fragments);
    if (fragments.length > 1) fragments.forEach(freeBytes);
    receive(frame);
    freeBytes(frame);
  });
}
