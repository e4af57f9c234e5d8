import type { TermChoice } from "./choose-terms.js";

/** What a shard is asked about one document. Plain data. */
export interface TermVectorsRequest {
  readonly source: Uint8Array;
  /** Whether the request itself held the document. */
  readonly isArtificial: boolean;
  /** Patterns. Without any, the fields whose mapping has a `term_vector`. */
  readonly fields: readonly string[] | undefined;
  /** Names of analyzers by field. */
  readonly analyzers: ReadonlyMap<string, string>;
  readonly positions: boolean;
  readonly offsets: boolean;
  readonly payloads: boolean;
  readonly termStatistics: boolean;
  readonly fieldStatistics: boolean;
  readonly filter: TermChoice | undefined;
}
