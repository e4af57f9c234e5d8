import type { Json } from "../../base/json.js";
import { COMMA, copyBytes, OPEN_BRACE, QUOTE, skipSeparator, skipSpace, skipString, skipValue } from "./json-bytes.js";
import { Members } from "./json-members.js";
import { sameValue } from "./same-value.js";
import { parseUpdateBody } from "./update-body.js";

export type UpdateOutcome =
  | { readonly kind: "write"; readonly source: Uint8Array }
  | { readonly kind: "noop" }
  | { readonly kind: "missing" }
  | { readonly kind: "delete" };

/** The outcome is up to a script, which is to run on `source`. */
export interface PendingScript {
  readonly kind: "script";
  readonly script: Json;
  readonly source: Uint8Array;
}

/** Copies the current source in long runs, splicing in the changes. It reads no further than the last changed key. */
class Merger {
  #output: Buffer | undefined;
  #length = 0;
  #copiedTo = 0;

  constructor(
    private readonly current: Uint8Array,
    private readonly body: Uint8Array,
  ) {}

  /** Objects merge key by key; anything else, arrays too, is replaced. New keys go last. */
  mergeObject(objectAt: number, changesAt: number): void {
    const { current, body } = this;
    const changes = new Members(body, changesAt);
    const applied = changes.list.map(() => false);
    let pending = applied.length;
    let end = objectAt + 1;
    for (let at = skipSpace(current, end); pending > 0 && current[at] === QUOTE; at = skipSeparator(current, end)) {
      const keyEnd = skipString(current, at);
      const valueAt = skipSeparator(current, keyEnd);
      end = skipValue(current, valueAt);
      const index = changes.indexOf(current, at, keyEnd);
      if (index < 0 || applied[index]) continue;
      applied[index] = true;
      pending--;
      const change = changes.list[index];
      if (current[valueAt] === OPEN_BRACE && body[change.valueAt] === OPEN_BRACE) {
        this.mergeObject(valueAt, change.valueAt);
      } else if (!sameValue(current, valueAt, body, change.valueAt)) {
        this.#splice(valueAt, end, change.valueAt, change.end, false);
      }
    }
    let isEmpty = end === objectAt + 1;
    for (let i = 0; pending > 0 && i < applied.length; i++) {
      const change = changes.list[i];
      // Of a key that the changes repeat, the last counts.
      if (applied[i] || changes.indexOf(body, change.keyAt, change.keyEnd) !== i) continue;
      this.#splice(end, end, change.keyAt, change.end, !isEmpty);
      isEmpty = false;
    }
  }

  /** The new source, or nothing if no value changed. */
  finish(): Uint8Array | undefined {
    const output = this.#output;
    return output?.subarray(0, copyBytes(this.current, this.#copiedTo, this.current.length, output, this.#length));
  }

  #splice(from: number, to: number, changeAt: number, changeEnd: number, afterComma: boolean): void {
    const output = (this.#output ??= Buffer.allocUnsafe(this.current.length + this.body.length));
    let length = copyBytes(this.current, this.#copiedTo, from, output, this.#length);
    if (afterComma) output[length++] = COMMA;
    this.#length = copyBytes(this.body, changeAt, changeEnd, output, length);
    this.#copiedTo = to;
  }
}

/**
 * What an update request does to a document, or to the lack of one. What it does not change keeps its order and
 * spelling. The resulting source may be `current` itself, or a view of `body` or of a pooled buffer.
 */
export function applyUpdate(body: Uint8Array, current: Uint8Array | undefined): UpdateOutcome | PendingScript {
  const { docAt, upsertAt, detectNoop, script = null, scriptedUpsert } = parseUpdateBody(body);
  if (current === undefined) {
    if (upsertAt === undefined) return { kind: "missing" };
    const source = body.subarray(upsertAt, skipValue(body, upsertAt));
    return docAt === undefined && scriptedUpsert ? { kind: "script", script, source } : { kind: "write", source };
  }
  if (docAt === undefined) return { kind: "script", script, source: current };
  const merger = new Merger(current, body);
  merger.mergeObject(skipSpace(current, 0), docAt);
  const source = merger.finish();
  return source === undefined && detectNoop ? { kind: "noop" } : { kind: "write", source: source ?? current };
}
