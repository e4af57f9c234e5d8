import type { IncomingMessage } from "node:http";
import type { Readable, Transform } from "node:stream";
import { createGunzip, createInflate, type ZlibOptions } from "node:zlib";
import { illegalArgument, TrawlError } from "../../base/errors.js";
import { KIB } from "../../base/units.js";
import { MIN_BYTES_PER_SECOND, type Sender, type SlowSenders } from "./slow-senders.js";

export interface BodyLimit {
  /** Both before and after decompression. */
  readonly bytes: number;
  readonly setting: string;
}

export interface BodySink {
  /** Nothing more is read until a returned promise has settled. */
  write(chunk: Buffer): Promise<void> | undefined;
  /** Hears four times a second how much has come, except while it has paused the sender. */
  onTick(bytes: number): void;
}

const DECOMPRESSORS = new Map<string, (options: ZlibOptions) => Transform>([
  ["gzip", createGunzip],
  ["x-gzip", createGunzip],
  ["deflate", createInflate],
]);
const INFLATE_CHUNK_BYTES = 128 * KIB;

export function tooLarge({ bytes, setting }: BodyLimit): TrawlError {
  const reason = `the request body is larger than [${bytes}] bytes, the limit set by [${setting}]`;
  return new TrawlError(413, "content_too_long_exception", reason);
}

export function hungUp(): TrawlError {
  return illegalArgument("the connection closed before the request was served");
}

function tooSlow(timeoutMillis: number): TrawlError {
  const reason =
    `the request body came at less than [${MIN_BYTES_PER_SECOND}] bytes a second for [${timeoutMillis}ms], ` +
    "the limit set by [http.read_timeout]";
  return new TrawlError(408, "request_timeout_exception", reason);
}

/** The body's `Content-Encoding`, or nothing if it is plain. Throws if it is one that cannot be read. */
export function encodingOf({ headers }: IncomingMessage): string | undefined {
  const encoding = headers["content-encoding"]?.toLowerCase();
  if (!encoding || encoding === "identity") return undefined;
  if (DECOMPRESSORS.has(encoding)) return encoding;
  const reason = `Content-Encoding [${encoding}] is not supported: use [gzip]`;
  throw new TrawlError(415, "illegal_argument_exception", reason);
}

/** Hands the body to `sink`, decompressed and no faster than it takes it. After a failure the rest is left unread. */
export function streamBody(
  request: IncomingMessage,
  limit: BodyLimit,
  senders: SlowSenders,
  sink: BodySink,
): Promise<void> {
  return new Promise((resolve, reject) => {
    if (request.destroyed) throw hungUp();
    const encoding = encodingOf(request);
    const inflater = encoding ? DECOMPRESSORS.get(encoding)!({ chunkSize: INFLATE_CHUNK_BYTES }) : undefined;
    const source: Readable = inflater ?? request;
    let [sentBytes, bytes] = [0, 0];
    let pause: Promise<void> | undefined;
    let isOver = false;

    const sender: Sender = {
      socket: request.socket,
      isPaused: false,
      onTick: (arrived) => sink.onTick(arrived),
      onLate: () => end(tooSlow(senders.timeoutMillis)),
    };
    function end(error?: unknown): void {
      isOver = true;
      senders.forget(sender);
      source.off("data", take).off("end", finish);
      if (inflater) request.off("data", countSent).unpipe(inflater);
      inflater?.destroy();
      if (error) reject(TrawlError.from(error));
      else resolve();
    }
    function finish(): void {
      if (pause) void pause.then(() => end());
      else end();
    }
    function resume(): void {
      pause = undefined;
      sender.isPaused = false;
      if (!isOver) source.resume();
    }
    function take(chunk: Buffer): void {
      if ((bytes += chunk.length) > limit.bytes) return end(tooLarge(limit));
      pause = sink.write(chunk)?.then(resume, end);
      if (!pause) return;
      sender.isPaused = true;
      source.pause();
    }
    function countSent(chunk: Buffer): void {
      if ((sentBytes += chunk.length) > limit.bytes) end(tooLarge(limit));
    }

    senders.watch(sender);
    request.on("error", () => end(hungUp()));
    source.on("data", take).on("end", finish);
    if (!inflater) return;
    inflater.on("error", ({ message }) =>
      end(sentBytes === 0 ? undefined : illegalArgument(`the request body is not valid [${encoding}]: ${message}`)),
    );
    request.pipe(inflater);
    request.on("data", countSent);
  });
}
