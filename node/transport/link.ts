/** All that a transport asks of a network, so that a test can put a faulty one in its place. */

/** A connection that delivers whole frames, in order, until it closes. */
export interface Link {
  /** What was sent, and has not left this process yet. */
  readonly queuedBytes: number;
  /** It takes the frame over. */
  send(frame: Uint8Array): void;
  /** Frames that are still queued may be lost. */
  close(): void;
}

/** None of these is called from within a call to the link or to `Dial`. Any may still come after `close`. */
export interface LinkListener {
  /** Only for a link that was dialled. Nothing is sent before it. */
  opened?(): void;
  /** Some bytes have come. A large frame may take longer than a silent connection is given. */
  receiving?(): void;
  /** The frame is good only until this returns. */
  received(frame: Uint8Array): void;
  closed(reason: string): void;
}

export type Dial = (address: string, listener: LinkListener) => Link;
export type Accept = (link: Link) => LinkListener;
