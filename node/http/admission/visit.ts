import type { IncomingMessage, ServerResponse } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Ticket } from "../../base/admission/gate.js";
import { Overloaded } from "../../base/admission/overloaded.js";
import { KIB, MIB } from "../../base/units.js";
import type { Share } from "../../coordinator/admission/admission.js";
import { checkBody, hasBody, NO_BODY } from "../request-body.js";
import type { Refusal, RestResponse } from "../route.js";
import { BodyBuffer } from "./body-buffer.js";
import { surplusError } from "./connection-limit.js";
import type { Edge } from "./edge.js";
import type { Sender } from "./slow-senders.js";
import { encodingOf, hungUp, streamBody, tooLarge, type BodySink } from "./stream-body.js";

/** Up to this size a request queues apart from its sender's large ones. */
const SMALL_BODY_BYTES = 64 * KIB;
const SHORT_BODY_BYTES = 8 * KIB;
/** A request that manages passes no gate if every connection could hold a body of its size. */
const UNGATED_BODY_BYTES = 8 * KIB;
/** Node has read up to this much of a body that nobody has asked for. */
const READ_AHEAD_BYTES = 96 * KIB;
const WAITING_REQUEST_BYTES = 8 * KIB;
const LIKELY_COMPRESSION = 8;
const GROWTH = 1.5;
/** A sender that would need more ticks than this is charged for what it has sent, and not for what it has promised. */
const PROMPT_TICKS = 8;
const MAX_DRAINED_BYTES = 1024 * MIB;

/** One request's way through admission: its wait, the reading of its body, and the memory that it holds. */
export class Visit implements BodySink {
  #share: Share = "management";
  #ticket: Ticket | undefined;
  #buffer: BodyBuffer | undefined;
  /** How much body the ticket pays for. */
  #coveredBytes = 0;
  #hasWaited = false;
  #refuse: ((error: Overloaded) => Refusal | undefined) | undefined;
  /** Once it is set, the body goes there. */
  #refusal: Refusal | undefined;

  constructor(
    private readonly edge: Edge,
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
  ) {}

  /** Waits for room with the body unread, and then reads it. Returns the body, or what `refuse` has made of it. */
  async admit(share: Share, refuse: (error: Overloaded) => Refusal | undefined): Promise<Buffer | RestResponse> {
    const { edge, request } = this;
    const limit = edge.bodyLimits[share];
    const isChunked = request.headers["transfer-encoding"] !== undefined;
    const sentBytes = Number(request.headers["content-length"] ?? 0);
    if (sentBytes > limit.bytes) throw tooLarge(limit);
    const isPlain = !hasBody(request) || encodingOf(request) === undefined;
    const likelyBytes = isChunked ? edge.chunkedBytes[share] : sentBytes * (isPlain ? 1 : LIKELY_COMPRESSION);
    this.#share = share;
    this.#refuse = refuse;
    const buffer = (this.#buffer = new BodyBuffer(isPlain && !isChunked ? sentBytes : undefined));

    const turn = this.#cover(likelyBytes);
    if (turn) await turn;
    if (hasBody(request)) {
      if (request.headers.expect !== undefined && request.httpVersion === "1.1") this.response.writeContinue();
      // A short body mostly comes with its headers, and is there a microtask later. Streaming it would cost more.
      const isShort = isPlain && !isChunked && !turn && sentBytes > 0 && sentBytes <= SHORT_BODY_BYTES;
      if (isShort) await Promise.resolve();
      if (isShort && request.readableLength === sentBytes) buffer.add(request.read() as Buffer);
      else await streamBody(request, limit, edge.senders, this);
    }
    if (this.#refusal) return this.#refusal.end();
    if (isChunked && share !== "management") edge.noteChunked(share, buffer.length);
    if (this.#coveredBytes > buffer.length) void this.#cover(buffer.length);
    // The end of the connection comes behind the body, so only now does it show that the client has given up.
    if (this.#hasWaited && (await nextTurn(request.socket)).readableEnded) throw hungUp();
    return buffer.length === 0 ? NO_BODY : checkBody(buffer.take(), request);
  }

  write(chunk: Buffer): Promise<void> | undefined {
    this.#refusal?.write(chunk);
    if (this.#refusal) return this.edge.drop(chunk);
    const buffer = this.#buffer!;
    buffer.add(chunk);
    return buffer.length > this.#coveredBytes ? this.#cover(Math.ceil(buffer.length * GROWTH)) : undefined;
  }

  onTick(bytes: number): void {
    const { length } = this.#buffer!;
    if (!this.#refusal && this.#coveredBytes - length > PROMPT_TICKS * bytes) void this.#cover(length);
  }

  /** Has the request hold at least this much. Throws or rejects with `Overloaded`. */
  reserve(bytes: number): Promise<void> | undefined {
    return bytes > (this.#ticket?.bytes ?? 0) ? this.#claim(bytes) : undefined;
  }

  /** Ends a response that has been written. Closing on a body that is still coming would reset it, unread. */
  endAfterBody(): void {
    const { edge, request, response } = this;
    const { socket } = request;
    if (socket.destroyed) return;
    const lastByte = socket.bytesRead + MAX_DRAINED_BYTES;
    const onLate = (): void => void socket.destroy();
    const sender: Sender = { socket, isPaused: false, onLate, onTick: () => socket.bytesRead > lastByte && onLate() };
    edge.senders.watch(sender);
    request.once("close", () => edge.senders.forget(sender));
    request.once("end", () => response.end()).resume();
    request.on("data", (chunk: Buffer) => {
      const pause = edge.drop(chunk);
      if (!pause) return;
      request.pause();
      void pause.then(() => request.resume());
    });
  }

  /** Whether the client is still sending a body that nobody will read. */
  get hasUnreadBody(): boolean {
    return !this.request.complete && hasBody(this.request);
  }

  /** Administrative reads pass no gate, so they are refused here. Any other request has had its effect by now. */
  expectReply(bytes: number): void {
    if (this.#share === "management" && this.request.method === "GET") this.edge.replies.expect(bytes);
  }

  chargeReply(bytes: number): void {
    this.edge.replies.add(this.response, bytes);
  }

  leave(): void {
    this.#ticket?.release();
    this.#buffer = undefined;
  }

  #cover(wantedBytes: number): Promise<void> | undefined {
    const share = this.#share;
    const bytes = (this.#coveredBytes = Math.min(wantedBytes, this.edge.bodyLimits[share].bytes));
    if (share === "management" && bytes <= UNGATED_BODY_BYTES && !this.#ticket) return undefined;
    try {
      return this.#claim(this.edge.admission.costOf(share, bytes))?.catch((error: unknown) => this.#divert(error));
    } catch (error) {
      return Promise.resolve().then(() => this.#divert(error));
    }
  }

  #claim(bytes: number): Promise<void> | undefined {
    const { request, response } = this;
    let wait: Promise<void> | undefined;
    if (this.#ticket) wait = this.#ticket.resize(bytes);
    else {
      const surplus = surplusError(request);
      if (surplus) throw surplus;
      const isSmall = this.#coveredBytes <= SMALL_BODY_BYTES;
      const flow = `${request.socket.remoteAddress}${isSmall ? "" : "+"}`;
      const waitingBytes = WAITING_REQUEST_BYTES + Math.min(this.#coveredBytes, READ_AHEAD_BYTES);
      this.#ticket = this.edge.admission.gates[this.#share].enter({ flow, bytes, waitingBytes });
      wait = this.#ticket.turn;
    }
    if (!wait) return undefined;
    const abandon = (): void => this.#ticket!.release();
    this.#hasWaited = true;
    response.once("close", abandon);
    return wait.finally(() => response.off("close", abandon));
  }

  #divert(error: unknown): void {
    this.#refusal = error instanceof Overloaded ? this.#refuse!(error) : undefined;
    if (!this.#refusal) throw error;
    this.#ticket?.release();
    this.#refusal.write(this.#buffer!.take());
  }
}
