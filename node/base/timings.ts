/** How long things take on the main thread, for whoever watches. While nobody does, nothing is measured. */

type Watcher<Kind> = (kind: Kind, seconds: number) => void;

export class Timing<Kind extends string> {
  #watcher: Watcher<Kind> | undefined;

  /** Every kind is named beforehand, which bounds the labels of a metric. */
  constructor(readonly kinds: readonly Kind[]) {}

  watch(watcher: Watcher<Kind>): void {
    this.#watcher = watcher;
  }

  record(kind: Kind, millis: number): void {
    this.#watcher?.(kind, millis / 1000);
  }

  /** Failures count too. */
  measure<Result>(kind: Kind, work: () => Promise<Result>): Promise<Result> {
    if (!this.#watcher) return work();
    const startedAt = performance.now();
    return work().finally(() => this.record(kind, performance.now() - startedAt));
  }
}

/** As the coordinator sees them. A search of one shard is one visit, `query_and_fetch`. */
export const SEARCH_PHASES = new Timing(["dfs", "query", "reduce", "fetch", "query_and_fetch"]);
export const RECOVERIES = new Timing(["EMPTY_STORE", "EXISTING_STORE", "PEER", "SNAPSHOT", "LOCAL_SHARDS", "REMOTE"]);
export const ETCD_REQUESTS = new Timing(["commit", "renew_lease"]);
