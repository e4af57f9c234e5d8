/** What a `more_like_this` query compares with: a text, or a document. */
export type Liked = string | LikedDocument;

export interface LikedDocument {
  /** Nothing for the index that is searched. */
  readonly index: string | undefined;
  /** Nothing for a document that the query itself holds. */
  readonly id: string | undefined;
  readonly routing: string | undefined;
  readonly fields: readonly string[] | undefined;
  /** Names of analyzers by field. */
  readonly analyzers: ReadonlyMap<string, string>;
  /** As JSON. The coordinator fills it in for a stored document, and leaves it empty if that is missing. */
  source: string | undefined;
}
