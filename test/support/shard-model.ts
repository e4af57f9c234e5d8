import type { WriteRequest, WriteResult } from "../../node/engine/operation.js";
import type { PlainDocument } from "./simulated-shard.js";

/** A result without what only the engine can know: the wording of an error. */
export type Outcome = { result: string; version: number; seqNo: number; primaryTerm: number } | { status: number };

export function outcomeOf(result: WriteResult): Outcome {
  if (result.result === "failed") return { status: result.error.status };
  return { result: result.result, version: result.version, seqNo: result.seqNo, primaryTerm: result.primaryTerm };
}

/** What a shard should hold, kept in the slowest and plainest way: as the list of everything that happened. */
export class ShardModel {
  /** By sequence number. A delete has no source. */
  readonly #history: PlainDocument[] = [];
  /** Deletes up to here are no longer remembered. */
  #forgottenSeqNo = -1;

  get maxSeqNo(): number {
    return this.#history.length - 1;
  }

  /** In sequence order. */
  documents(maxSeqNo = this.maxSeqNo): PlainDocument[] {
    const latest = new Map(this.#history.slice(0, maxSeqNo + 1).map((entry) => [entry.id, entry]));
    return [...latest.values()].filter(({ source }) => source !== undefined).sort((a, b) => a.seqNo - b.seqNo);
  }

  get(id: string): PlainDocument | undefined {
    const last = this.#history.findLast((entry) => entry.id === id);
    return last?.source === undefined ? undefined : last;
  }

  /** A restart keeps the operations up to `maxSeqNo`, and the tombstones of those that were not committed. */
  restart(maxSeqNo: number, committedSeqNo: number): void {
    this.#history.length = maxSeqNo + 1;
    this.#forgottenSeqNo = committedSeqNo;
  }

  apply({ kind, id, routing, body, conditions = {} }: WriteRequest, primaryTerm: number): Outcome {
    const live = this.get(id);
    const last = live ?? this.#history.findLast((entry) => entry.id === id && entry.seqNo > this.#forgottenSeqNo);
    const { ifSeqNo, ifPrimaryTerm, version: external, versionType } = conditions;
    let source = kind === "delete" ? undefined : (JSON.parse(Buffer.from(body).toString()) as Record<string, unknown>);
    if (kind === "update") {
      if (!live && !source!.upsert) return { status: 404 };
      source = (live ? { ...(live.source as object), ...(source!.doc as object) } : source!.upsert) as typeof source;
      routing ??= live?.routing;
    }
    if (kind === "create" && live) return { status: 409 };
    if (ifSeqNo !== undefined && (live?.seqNo !== ifSeqNo || live.primaryTerm !== ifPrimaryTerm))
      return { status: 409 };
    if (last && external !== undefined && external < last.version + (versionType === "external" ? 1 : 0)) {
      return { status: 409 };
    }
    if (kind === "update" && live && JSON.stringify(source) === JSON.stringify(live.source)) {
      return { result: "noop", version: live.version, seqNo: live.seqNo, primaryTerm: live.primaryTerm };
    }
    if (typeof source?.rank === "string") return { status: 400 };
    const numbers = { version: external ?? (last?.version ?? 0) + 1, seqNo: this.#history.length, primaryTerm };
    this.#history.push({ id, routing, source, ...numbers });
    const results = source ? ["created", "updated"] : ["not_found", "deleted"];
    return { result: results[live ? 1 : 0], ...numbers };
  }
}
