/**
 * Elastic's JavaScript bulk helper gives up at a 429, but sends again the items of a 200 that have that status. So it
 * is refused item by item, for which its body is counted but not kept.
 */
import type { Overloaded } from "../../base/admission/overloaded.js";
import { stringifyJson } from "../../base/json.js";
import { KIB } from "../../base/units.js";
import { OTHER_INDICES } from "../../coordinator/admission/rejected-documents.js";
import { WRITE_KINDS } from "../../coordinator/documents/write-action.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { NEWLINE } from "../../mapping/source/json-bytes.js";
import type { Refusal, RestRequest, RestResponse } from "../route.js";

/** Enough for an action's kind, and for its index unless a very long id comes first. */
const ACTION_HEAD_BYTES = KIB;
const KIND = /^[^{]{0,8}\{\s*"(\w+)"/;
const INDEX = /"_index"\s*:\s*"([^"\\]+)"/;
const DELETE = WRITE_KINDS.indexOf("delete");

export function isJsBulkHelper(request: RestRequest): boolean {
  const parts = request.header("x-elastic-client-meta")?.split(",") ?? [];
  return parts.includes("h=bp") && parts.some((part) => part.startsWith("js="));
}

/** `kinds` are places in `WRITE_KINDS`. The pieces of the reply share their bytes. */
export function refuseEachItem(kinds: Iterable<number>, { type, retryAfterSeconds }: Overloaded): RestResponse {
  const item = { status: 429, error: { type, reason: "rejected execution" } };
  const items = WRITE_KINDS.map((kind) => Buffer.from(`,${stringifyJson({ [kind]: item })}`));
  const pieces = Array.from(kinds, (kind, i) => (i === 0 ? items[kind].subarray(1) : items[kind]));
  return {
    headers: { "Retry-After": String(retryAfterSeconds) },
    rendered: [Buffer.from('{"took":0,"errors":true,"items":['), ...pieces, Buffer.from("]}")],
  };
}

export class BulkRefusal implements Refusal {
  readonly #kinds: number[] = [];
  #head = "";
  #isInDocument = false;
  #isUnreadable = false;

  constructor(
    private readonly error: Overloaded,
    private readonly defaultIndex: string | undefined,
    private readonly admission: NodeServices["admission"],
  ) {}

  write(chunk: Buffer): void {
    for (let at = 0; at < chunk.length && !this.#isUnreadable;) {
      const newline = chunk.indexOf(NEWLINE, at);
      const end = newline < 0 ? chunk.length : newline;
      const room = this.#isInDocument ? 0 : ACTION_HEAD_BYTES - this.#head.length;
      if (room > 0) this.#head += chunk.toString("utf8", at, Math.min(end, at + room));
      if (newline >= 0) this.#endLine();
      at = end + 1;
    }
  }

  /** A body that is no bulk gets the plain refusal. */
  end(): RestResponse {
    this.#endLine();
    if (this.#isUnreadable || this.#kinds.length === 0) throw this.error;
    return refuseEachItem(this.#kinds, this.error);
  }

  #endLine(): void {
    const head = this.#head.trim();
    this.#head = "";
    this.#isInDocument = false;
    if (head === "") return;
    const name = KIND.exec(head)?.[1];
    const kind = WRITE_KINDS.findIndex((each) => each === name);
    this.#isUnreadable ||= kind < 0 || this.#kinds.push(kind) > this.admission.writeLimits.maxBulkActions;
    if (this.#isUnreadable) return;
    this.#isInDocument = kind !== DELETE;
    this.admission.rejectedDocuments.add(INDEX.exec(head)?.[1] ?? this.defaultIndex ?? OTHER_INDICES, this.error.type);
  }
}
