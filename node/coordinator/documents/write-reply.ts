import { LARGE_REPLY_BYTES } from "../../base/admission/reply-room.js";
import type { IndexMetadata } from "../../cluster/cluster-state.js";
import type { WriteSuccess } from "../../engine/operation.js";
import type { SourceFilter } from "../../mapping/source/source-filter.js";
import type { WriteShardResponse } from "../../shards/shard-actions.js";
import { visibleSource } from "./visible-source.js";

export function writeStatus({ result }: WriteSuccess): number {
  return result === "created" ? 201 : result === "not_found" ? 404 : 200;
}

/** For a document that a pipeline has dropped. Like `open`, it leaves out the closing brace. */
export function droppedReply(index: string, id: string | null | undefined): string {
  const _shards = { total: 0, successful: 0, failed: 0 };
  return JSON.stringify({ _index: index, _id: id ?? "auto-generated", _version: -3, result: "noop", _shards }).slice(
    0,
    -1,
  );
}

function beforeSource({ seqNo, primaryTerm }: WriteSuccess): string {
  return `,"get":{"_seq_no":${seqNo},"_primary_term":${primaryTerm},"found":true,"_source":`;
}

/** Renders the results of one batch. What they have in common is put together only once. */
export class WriteReply {
  readonly #opening: string;
  readonly #middles: Partial<Record<WriteSuccess["result"], string>> = {};

  constructor(
    private readonly index: IndexMetadata,
    private readonly response: Pick<WriteShardResponse, "copies" | "forcedRefresh">,
  ) {
    this.#opening = `{"_index":${JSON.stringify(index.name)},"_id":`;
  }

  /** The JSON object without its closing brace, so that a bulk can add `status`. */
  open(idJson: string, success: WriteSuccess, filter: SourceFilter | undefined): string {
    const { result, version, seqNo, primaryTerm } = success;
    const middle = (this.#middles[result] ??= this.#middle(result));
    const json = `${this.#opening}${idJson},"_version":${version}${middle}${seqNo},"_primary_term":${primaryTerm}`;
    const source = filter && success.source && visibleSource(this.index, success.source, filter)?.toString();
    if (source === undefined) return json;
    return `${json}${beforeSource(success)}${source}}`;
  }

  /** For a write that came alone. A large source is a piece of its own, so that it is neither decoded nor copied. */
  whole(idJson: string, success: WriteSuccess, filter: SourceFilter | undefined): string | Buffer[] {
    const json = this.open(idJson, success, undefined);
    const source = filter && success.source && visibleSource(this.index, success.source, filter);
    if (!source) return `${json}}`;
    const start = json + beforeSource(success);
    return source.length < LARGE_REPLY_BYTES
      ? `${start}${source.toString()}}}`
      : [Buffer.from(start), source, Buffer.from("}}")];
  }

  #middle(result: WriteSuccess["result"]): string {
    const written = result !== "noop";
    const { successful, failed } = written ? this.response.copies : { successful: 0, failed: 0 };
    // A copy that is being moved counts twice.
    const shards = {
      total: written ? Math.max(this.index.numberOfReplicas + 1, successful + failed) : 0,
      successful,
      failed,
    };
    const fields = JSON.stringify({
      result,
      forced_refresh: (written && this.response.forcedRefresh) || undefined,
      _shards: shards,
    });
    // Joining gives one flat string, which is cheaper to copy into each item than a concatenation.
    return ["", fields.slice(1, -1), '"_seq_no":'].join(",");
  }
}
