import { stringifyJson, type Json } from "../../base/json.js";
import { filterSource } from "../../mapping/source/source-filter.js";
import type { Rescorer } from "../execution/rescore.js";
import { explainPlan, explainRescore } from "../explain/explain-plan.js";
import type { FetchProfile } from "../profile/fetch-profile.js";
import { currentBudget } from "../query-budget.js";
import { boosted } from "../query/combine-plans.js";
import { planQuery } from "../query/plan-query.js";
import type { Query } from "../query/query.js";
import type { ShardContext } from "../shard-context.js";
import type { DocAddress } from "../shard-reader.js";
import type { SortValue } from "../sort.js";
import { ColumnValues } from "./column-values.js";
import type { FetchOptions } from "./fetch-options.js";
import { DocumentReader, type FetchedDocument } from "./fetched-document.js";
import { fieldsSection } from "./fields-section.js";
import { highlightSection } from "./highlight-section.js";
import type { InnerHits } from "./inner-hits-options.js";
import { innerHitsMember } from "./inner-hits.js";
import { matchedQueries } from "./matched-queries.js";
import { scoreJson } from "./score-json.js";

/** A hit's members as JSON text, but for its score and sort values. The source stays the bytes that were stored. */
export interface FetchedHit {
  /** From `"_index"` on. */
  readonly identity: string;
  /** These, like `sections`, each begin with a comma. */
  readonly metadata: string;
  readonly source: Uint8Array | undefined;
  readonly sections: string;
  /** The members of `inner_hits`, joined by commas. */
  readonly innerHits: string;
}

/** What found the hits, and how the request wants that shown. */
export interface HitOrigin {
  readonly query: Query;
  readonly postFilter?: Query;
  readonly rescorers?: readonly Rescorer[];
  readonly innerHits?: readonly InnerHits[];
  /** The index's, from `indices_boost`. */
  readonly boost?: number;
  /** The level of the hits, if they are nested inner hits. */
  readonly nestedPath?: string;
  readonly namedScores?: boolean;
  readonly totalAsInteger?: boolean;
}

type Hit = DocAddress & { readonly sortValues?: readonly SortValue[] };

/** An optional member of a hit, which is left out if it has no value. */
type Section = readonly [key: string, value: (document: FetchedDocument, hit: Hit) => Json | undefined];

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
  readonly #innerHits: readonly ((document: FetchedDocument) => string)[];
  readonly #budget = currentBudget();

  constructor(
    private readonly context: ShardContext,
    private readonly options: FetchOptions,
    origin: HitOrigin,
    private readonly profile?: FetchProfile,
  ) {
    const { query, postFilter, rescorers = [], innerHits = [], namedScores = false, nestedPath } = origin;
    const { reader } = context;
    this.#documents = new DocumentReader(reader);
    this.#ignored = new ColumnValues(reader, "_ignored");
    this.#index = `"_index":${JSON.stringify(reader.indexName)}`;
    this.#showsSource = options.source.enabled && reader.mapping.source.enabled;
    const fields = fieldsSection(context, options);
    if (fields) this.#sections.push(["fields", fields]);
    if (options.highlight.length > 0)
      this.#sections.push(["highlight", highlightSection(context, options.highlight, query)]);
    const queries = [query, ...(postFilter ? [postFilter] : []), ...rescorers.map((rescorer) => rescorer.query)];
    const matched = matchedQueries(context, queries, namedScores, nestedPath);
    if (matched) this.#sections.push(["matched_queries", ({ address }) => matched(address)]);
    if (options.explain) this.#sections.push(["_explanation", explanationSection(context, origin)]);
    this.#innerHits = innerHits
      .map((definition) => innerHitsSection(context, definition, origin))
      .filter((section) => section !== undefined);
  }

  /** In the order given, but read in address order, so that neighbours share a decompression. */
  fetch(addresses: readonly Hit[]): FetchedHit[] {
    const ranks = addresses.map((_, rank) => rank);
    ranks.sort((a, b) => addresses[a].segment - addresses[b].segment || addresses[a].doc - addresses[b].doc);
    const hits = new Array<FetchedHit>(addresses.length);
    for (const rank of ranks) {
      this.context.deadline.check();
      const address = addresses[rank];
      const document = this.profile?.load(() => this.#documents.read(address)) ?? this.#documents.read(address);
      const hit = (hits[rank] = this.#describe(document, address));
      this.#budget.build(
        HIT_BYTES + (hit.source?.length ?? 0) + 2 * (hit.identity.length + hit.sections.length + hit.innerHits.length),
      );
    }
    return hits;
  }

  #describe(document: FetchedDocument, hit: Hit): FetchedHit {
    let sections = "";
    for (const [key, value] of this.#sections) {
      this.#budget.expect(2 * sections.length + PARSED_PER_BYTE * document.source.length);
      sections += member(
        key,
        this.#timed(key, () => value(document, hit)),
      );
    }
    return {
      identity: this.#identity(document),
      metadata: this.options.metadata ? this.#metadata(document) : "",
      source: this.#showsSource ? this.#timed("_source", () => this.#source(document)) : undefined,
      sections,
      innerHits:
        this.#innerHits.length > 0
          ? this.#timed("inner_hits", () => this.#innerHits.map((inner) => inner(document)).join(","))
          : "",
    };
  }

  #timed<Result>(key: string, job: () => Result): Result {
    return this.profile ? this.profile.member(key, job) : job();
  }

  #identity({ stored, nested }: FetchedDocument): string {
    const { metadata, version, sequenceNumber } = this.options;
    let json = metadata ? `${this.#index},"_id":${JSON.stringify(stored.id)}` : this.#index;
    if (nested) json += member("_nested", nested);
    if (version) json += `,"_version":${stored.version}`;
    if (sequenceNumber) json += `,"_seq_no":${stored.seqNo},"_primary_term":${stored.primaryTerm}`;
    return json;
  }

  #metadata({ address, stored, nested }: FetchedDocument): string {
    const ignored = this.#ignored.terms(address);
    const names = ignored.length > 0 ? ignored.map((name) => decoder.decode(name)) : undefined;
    return member("_ignored", names) + member("_routing", nested ? undefined : stored.routing);
  }

  #source({ source, nestedPath }: FetchedDocument): Uint8Array {
    if (nestedPath === undefined) return filterSource(source, this.options.source);
    // Patterns name full paths, so the object is filtered under its path and then taken out again.
    const opening = Buffer.from(`{${JSON.stringify(nestedPath)}:`);
    const kept = filterSource(Buffer.concat([opening, source, Buffer.from("}")]), this.options.source);
    return kept.length > opening.length ? kept.subarray(opening.length, -1) : Buffer.from("{}");
  }
}

export function innerHitsJson({ innerHits }: FetchedHit): string {
  return innerHits === "" ? "" : `,"inner_hits":{${innerHits}}`;
}

function explanationSection(
  context: ShardContext,
  { query, rescorers = [], boost, nestedPath }: HitOrigin,
): Section[1] {
  const plan = boosted(planQuery(query, context, nestedPath), boost);
  const seconds = rescorers.map((rescorer) => planQuery(rescorer.query, context));
  return (_, hit) =>
    rescorers.reduce(
      (first, rescorer, i) =>
        explainRescore(rescorer, first, hit.sortValues?.[i] === 1 ? explainPlan(context, seconds[i], hit) : undefined),
      explainPlan(context, plan, hit).explanation,
    );
}

function innerHitsSection(
  context: ShardContext,
  definition: InnerHits,
  { namedScores, totalAsInteger = false }: HitOrigin,
): ReturnType<typeof innerHitsMember> {
  const { owner, inner: innerHits } = definition;
  const nestedPath = owner.kind === "nested" ? owner.path : undefined;
  const origin = { query: owner.query, innerHits, nestedPath, namedScores, totalAsInteger };
  let fetcher: HitFetcher | undefined;
  return innerHitsMember(context, definition, totalAsInteger, (hits, sorts) => {
    fetcher ??= new HitFetcher(context, definition.fetch, origin);
    return fetcher.fetch(hits).map((hit, i) => {
      const source = hit.source ? `,"_source":${decoder.decode(hit.source)}` : "";
      const rest = hit.metadata + source + hit.sections + sorts[i] + innerHitsJson(hit);
      return `{${hit.identity},"_score":${scoreJson(hits[i].score)}${rest}}`;
    });
  });
}

function member(key: string, value: Json | undefined): string {
  return value === undefined ? "" : `,"${key}":${stringifyJson(value)}`;
}
