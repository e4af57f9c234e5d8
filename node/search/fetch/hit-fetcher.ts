import { stringifyJson, type Json } from "../../base/json.js";
import { filterSource } from "../../mapping/source/source-filter.js";
import { currentBudget } from "../query-budget.js";
import type { SearchQueries } from "../request/search-source.js";
import type { ShardContext } from "../shard-context.js";
import type { DocAddress } from "../shard-reader.js";
import { ColumnValues } from "./column-values.js";
import type { FetchOptions } from "./fetch-options.js";
import { DocumentReader, type FetchedDocument } from "./fetched-document.js";
import { fieldsSection } from "./fields-section.js";
import { highlightSection } from "./highlight-section.js";
import { matchedQueries } from "./matched-queries.js";

/** A hit's members as JSON text, but for its score and sort values. The source stays the bytes that were stored. */
export interface FetchedHit {
  /** From `"_index"` on. */
  readonly identity: string;
  /** These, like `sections`, each begin with a comma. */
  readonly metadata: string;
  readonly source: Uint8Array | undefined;
  readonly sections: string;
}

/** An optional member of a hit, which is left out if it has no value. */
type Section = readonly [key: string, value: (document: FetchedDocument) => Json | undefined];

/** A hit's objects, apart from its source and sections. */
const HIT_BYTES = 400;
/** Most sections parse the source. */
const PARSED_PER_BYTE = 6;

const decoder = new TextDecoder();

/** Loads what a request wants to see of its hits on one shard. It lives inside one `withScratch`. */
export class HitFetcher {
  readonly #documents: DocumentReader;
  readonly #ignored: ColumnValues;
  readonly #index: string;
  readonly #showsSource: boolean;
  readonly #sections: Section[] = [];
  readonly #budget = currentBudget();

  constructor(
    private readonly context: ShardContext,
    private readonly options: FetchOptions,
    { query, postFilter }: SearchQueries,
  ) {
    const { reader } = context;
    this.#documents = new DocumentReader(reader);
    this.#ignored = new ColumnValues(reader, "_ignored");
    this.#index = `"_index":${JSON.stringify(reader.indexName)}`;
    this.#showsSource = options.source.enabled && reader.mapping.source.enabled;
    const fields = fieldsSection(context, options);
    if (fields) this.#sections.push(["fields", fields]);
    if (options.highlight.length > 0)
      this.#sections.push(["highlight", highlightSection(context, options.highlight, query)]);
    const matched = matchedQueries(context, postFilter ? [query, postFilter] : [query]);
    if (matched) this.#sections.push(["matched_queries", ({ address }) => unlessEmpty(matched(address))]);
  }

  /** In the order given, but read in address order, so that neighbours share a decompression. */
  fetch(addresses: readonly DocAddress[]): FetchedHit[] {
    const ranks = addresses.map((_, rank) => rank);
    ranks.sort((a, b) => addresses[a].segment - addresses[b].segment || addresses[a].doc - addresses[b].doc);
    const hits = new Array<FetchedHit>(addresses.length);
    for (const rank of ranks) {
      this.context.deadline.check();
      const hit = (hits[rank] = this.#describe(this.#documents.read(addresses[rank])));
      this.#budget.build(HIT_BYTES + (hit.source?.length ?? 0) + 2 * (hit.identity.length + hit.sections.length));
    }
    return hits;
  }

  #describe(document: FetchedDocument): FetchedHit {
    let sections = "";
    for (const [key, value] of this.#sections) {
      this.#budget.expect(2 * sections.length + PARSED_PER_BYTE * document.source.length);
      sections += member(key, value(document));
    }
    return {
      identity: this.#identity(document),
      metadata: this.options.metadata ? this.#metadata(document) : "",
      source: this.#showsSource ? this.#source(document) : undefined,
      sections,
    };
  }

  #identity({ stored, nested }: FetchedDocument): string {
    const { metadata, version, sequenceNumber } = this.options;
    let json = metadata ? `${this.#index},"_id":${JSON.stringify(stored.id)}` : this.#index;
    if (nested) json += member("_nested", nested);
    if (version) json += `,"_version":${stored.version}`;
    if (sequenceNumber) json += `,"_seq_no":${stored.seqNo},"_primary_term":${stored.primaryTerm}`;
    return json;
  }

  #metadata({ address, stored }: FetchedDocument): string {
    const ignored = this.#ignored.terms(address).map((name) => decoder.decode(name));
    return member("_ignored", unlessEmpty(ignored)) + member("_routing", stored.routing);
  }

  #source({ source, nestedPath }: FetchedDocument): Uint8Array {
    if (nestedPath === undefined) return filterSource(source, this.options.source);
    // Patterns name full paths, so the object is filtered under its path and then taken out again.
    const opening = Buffer.from(`{${JSON.stringify(nestedPath)}:`);
    const kept = filterSource(Buffer.concat([opening, source, Buffer.from("}")]), this.options.source);
    return kept.length > opening.length ? kept.subarray(opening.length, -1) : Buffer.from("{}");
  }
}

function member(key: string, value: Json | undefined): string {
  return value === undefined ? "" : `,"${key}":${stringifyJson(value)}`;
}

function unlessEmpty(names: string[]): string[] | undefined {
  return names.length > 0 ? names : undefined;
}
