/**
 * Reads one shard of the source in the order of its sequence numbers. Unlike a scroll, a position in that order never
 * expires, any request can be repeated, and what is written to the source meanwhile lies ahead and is read too.
 */
import { stringifyJson } from "../../base/json.js";
import { MIB } from "../../base/units.js";
import { readSearchPage, type Hit } from "../../coordinator/by-query/search-page.js";
import { UsageError } from "../usage-error.js";
import { path, type Cluster } from "./cluster.js";
import type { SourceIndex } from "./inventory.js";

const FIRST_PAGE_DOCUMENTS = 50;
const MAX_PAGE_DOCUMENTS = 2000;
const PAGE_BYTES = 4 * MIB;
/** A search of only the next so many pages' numbers spares the source from sorting all the rest each time. */
const PAGES_AHEAD = 4;

/**
 * By shard, a sequence number below which no write is still under way on any copy. Above it, a write may become visible
 * before an earlier one, so a later run must read those again. Ask before a refresh.
 */
export async function gaplessSeqNos(source: Cluster, { name, shards }: SourceIndex): Promise<number[]> {
  const column = "seq_no.global_checkpoint";
  const rows = await source.json<Record<string, string | null>[]>(
    "GET",
    `${path`/_cat/shards/${name}`}?format=json&h=shard,${column}`,
  );
  const seqNos = Array<number>(shards).fill(-1);
  for (const row of rows) seqNos[Number(row.shard)] = Math.max(seqNos[Number(row.shard)], Number(row[column] ?? -1));
  return seqNos;
}

export class ShardReader {
  readonly #maxSize: number;
  #size: number;

  constructor(
    private readonly source: Cluster,
    private readonly index: SourceIndex,
    private readonly shard: number,
  ) {
    this.#maxSize = Math.min(MAX_PAGE_DOCUMENTS, Number(index.settings["index.max_result_window"] ?? Infinity));
    this.#size = Math.min(FIRST_PAGE_DOCUMENTS, this.#maxSize);
  }

  /** The next documents after that sequence number. There are none only at the end. */
  async pageAfter(seqNo: number): Promise<readonly Hit[]> {
    const near = await this.read(seqNo, this.#size, seqNo + PAGES_AHEAD * this.#size);
    const hits = near.length > 0 ? near : await this.read(seqNo, this.#size);
    const bytes = hits.reduce((sum, { source }) => sum + (source?.length ?? 0), 1);
    this.#size = Math.max(1, Math.min(this.#maxSize, Math.floor((PAGE_BYTES * hits.length) / bytes)));
    return hits;
  }

  async read(after: number, most: number, upTo?: number): Promise<readonly Hit[]> {
    const { name } = this.index;
    const url = path`/${name}/_search?allow_partial_search_results=false&preference=_shards:${this.shard}`;
    const body = {
      query: { range: { _seq_no: { gt: after, lte: upTo } } },
      sort: [{ _seq_no: "asc" }],
      size: Math.min(most, this.#maxSize),
      version: true,
      seq_no_primary_term: true,
      track_total_hits: false,
    };
    const { hits, timedOut, failures } = readSearchPage(await this.source.bytes("POST", url, body));
    if (timedOut || failures.length > 0) {
      throw new UsageError(
        `the source gave only part of a page of [${name}]: ${timedOut ? "it timed out" : stringifyJson(failures)}`,
      );
    }
    if (hits.every(({ seqNo }) => seqNo !== undefined && seqNo > after)) return hits;
    throw new UsageError(`the source does not give the documents of [${name}] by their sequence numbers`);
  }
}
