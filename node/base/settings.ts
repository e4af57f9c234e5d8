/** Flat settings under their full names (`index.refresh_interval`). As in Elasticsearch, every value is text. */
export type Settings = Readonly<Record<string, string | readonly string[]>>;
