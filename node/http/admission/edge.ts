import { Pace } from "../../base/admission/pace.js";
import { freeBytes } from "../../base/free-bytes.js";
import { MIB, parseBytes, parseDuration } from "../../base/units.js";
import type { Admission, Share } from "../../coordinator/admission/admission.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { SlowSenders } from "./slow-senders.js";
import type { BodyLimit } from "./stream-body.js";
import { UnreadReplies } from "./unread-replies.js";

/** How much one body moves the guess at the next. */
const GUESS_WEIGHT = 1 / 4;

/** What the requests at one HTTP port share. */
export class Edge {
  readonly admission: Admission;
  readonly senders: SlowSenders;
  readonly pace: Pace;
  readonly replies: UnreadReplies;
  readonly bodyLimits: Readonly<Record<Share, BodyLimit>>;
  /** The size of recent bodies that came in chunks, which is all that there is to go by before the next is read. */
  readonly chunkedBytes: Record<Share, number> = { write: MIB, search: 0, management: 0 };

  constructor({ settings, admission, memory, clock }: NodeServices) {
    const millis = (name: string): number => parseDuration(String(settings[name]), name);
    const setting = "http.max_content_length";
    const configured = { bytes: parseBytes(String(settings[setting]), setting), setting };
    const limitOf = (share: Share): BodyLimit => {
      const bytes = admission.maxBodyBytes(share);
      return bytes < configured.bytes ? { bytes, setting: "memory.limit" } : configured;
    };
    this.admission = admission;
    this.senders = new SlowSenders(millis("http.read_timeout"), clock);
    this.pace = new Pace(clock);
    this.replies = new UnreadReplies(millis("http.write_timeout"), memory, clock);
    this.bodyLimits = { write: limitOf("write"), search: limitOf("search"), management: limitOf("management") };
  }

  /** For a part of a refused body. If it returns a promise, read no more until that resolves. */
  drop(chunk: Buffer): Promise<void> | undefined {
    const pause = this.pace.spend(chunk.length);
    freeBytes(chunk);
    return pause;
  }

  noteChunked(share: Share, bytes: number): void {
    this.chunkedBytes[share] += Math.round(GUESS_WEIGHT * (bytes - this.chunkedBytes[share]));
  }
}
