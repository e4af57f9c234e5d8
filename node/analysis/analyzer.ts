export interface Token {
  term: string;
  /** Counted from 0 within one value. Removed tokens leave gaps; synonyms share a position. */
  position: number;
  /** UTF-16 offsets into the text as it was given. */
  start: number;
  end: number;
  /** Elasticsearch's name for the kind of token, such as `<ALPHANUM>`. */
  type: string;
  /** How many positions it spans, if more than one. */
  positionLength?: number;
  /** In base64. Only term vectors show it. */
  payload?: string;
  /** Stemmers leave such a token alone. */
  keyword?: boolean;
}

export interface Piece {
  readonly tokens: Token[];
  /** How many positions the text has taken so far. Words that were removed from its end count. */
  readonly positions: number;
}

export interface Analyzer {
  /** True if on ASCII text this is exactly the standard tokenizer plus lower-casing, which a kernel can do instead. */
  readonly isStandard: boolean;
  /** The gap between a field's values, if the analyzer's definition sets one. */
  readonly positionIncrementGap?: number;
  /** Whether it has `updateable` synonyms, which an indexed term must not depend on. */
  readonly isForSearchOnly: boolean;
  /** Tokens in order of position. */
  analyze(text: string): Token[];
  /**
   * The same tokens in batches, for a text of any length. Where it must hold much at once, it first tells `expect`
   * about how many bytes that is, which may refuse by throwing.
   */
  analyzeInPieces(text: string, expect: (bytes: number) => void): Iterable<Piece>;
  /** Only the filters that work on characters, such as lower-casing: for prefixes, wildcards and fuzzy terms. */
  normalize(text: string): string;
}

/** The analyzers of one index: the built-in ones and those of its `index.analysis.*` settings. */
export interface IndexAnalysis {
  /** `default` is always there. `default_search` and `default_search_quoted` are only if the index defines them. */
  analyzer(name: string): Analyzer | undefined;
  normalizer(name: string): ((text: string) => string) | undefined;
}
