import type { IndexMetadata } from "../../cluster/cluster-state.js";
import type { WriteSuccess } from "../../engine/operation.js";
import type { SourceFilter } from "../../mapping/source/source-filter.js";
import { visibleSource } from "./visible-source.js";

export function writeStatus({ result }: WriteSuccess): number {
  return result === "created" ? 201 : result === "not_found" ? 404 : 200;
}

/** Renders the results of one batch. What they have in common is put together only once. */
export class WriteReply {
  readonly #opening: string;
  readonly #middles: Partial<Record<WriteSuccess["result"], string>> = {};

  constructor(
    private readonly index: IndexMetadata,
    private readonly forcedRefresh: boolean,
  ) {
    this.#opening = `{"_index":${JSON.stringify(index.name)},"_id":`;
  }

  /** The JSON object without its closing brace, so that a bulk can add `status`. */
  open(idJson: string, success: WriteSuccess, filter: SourceFilter | undefined): string {
    const { result, version, seqNo, primaryTerm } = success;
    const middle = (this.#middles[result] ??= this.#middle(result));
    const json = `${this.#opening}${idJson},"_version":${version}${middle}${seqNo},"_primary_term":${primaryTerm}`;
    const source = filter && success.source && visibleSource(this.index, success.source, filter);
    if (source === undefined) return json;
    return `${json},"get":{"_seq_no":${seqNo},"_primary_term":${primaryTerm},"found":true,"_source":${source}}`;
  }

  #middle(result: WriteSuccess["result"]): string {
    const written = result !== "noop";
    const shards = { total: written ? this.index.numberOfReplicas + 1 : 0, successful: written ? 1 : 0, failed: 0 };
    const fields = JSON.stringify({
      result,
      forced_refresh: (written && this.forcedRefresh) || undefined,
      _shards: shards,
    });
    // Joining gives one flat string, which is cheaper to copy into each item than a concatenation.
    return ["", fields.slice(1, -1), '"_seq_no":'].join(",");
  }
}
