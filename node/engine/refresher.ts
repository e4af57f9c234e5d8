import type { Clock } from "../base/clock.js";
import type { TrawlError } from "../base/errors.js";
import type { ShardContents } from "./shard-contents.js";
import type { ShardSnapshot } from "./shard-snapshot.js";
import type { SegmentOptions } from "./segment/segment-options.js";
import type { WriterStats } from "./writer-stats.js";

interface Listener {
  resolve(): void;
  reject(error: TrawlError): void;
}

/** Decides what searches see, and tells writes that wait to be seen. */
export class Refresher {
  readonly #listeners: Listener[] = [];
  #visibleSeqNo: number | undefined;
  #segmentsChanged = false;
  #total = 0;
  #millis = 0;

  constructor(
    private readonly clock: Clock,
    private readonly contents: ShardContents,
    private readonly publish: (snapshot: ShardSnapshot) => void,
  ) {}

  get hasHiddenWrites(): boolean {
    return this.#visibleSeqNo !== this.contents.maxSeqNo;
  }

  shows(seqNo: number): boolean {
    return (this.#visibleSeqNo ?? -1) >= seqNo;
  }

  get stats(): WriterStats["refresh"] {
    return { total: this.#total, total_time_in_millis: Math.round(this.#millis), listeners: this.#listeners.length };
  }

  refresh(options: SegmentOptions): void {
    const startedAt = this.clock.elapsed();
    if (this.hasHiddenWrites || this.#segmentsChanged) {
      this.contents.writeBuffer(options);
      this.#publish();
    }
    this.contents.tombstones.prune(startedAt);
    this.#total++;
    this.#millis += this.clock.elapsed() - startedAt;
    for (const listener of this.#listeners.splice(0)) listener.resolve();
  }

  /** Shows the result of a merge at once, unless that would also show writes before their refresh. */
  segmentsChanged(): void {
    this.#segmentsChanged = true;
    if (!this.hasHiddenWrites) this.#publish();
  }

  nextRefresh(): Promise<void> {
    return new Promise((resolve, reject) => this.#listeners.push({ resolve, reject }));
  }

  close(reason: TrawlError): void {
    for (const listener of this.#listeners.splice(0)) listener.reject(reason);
  }

  #publish(): void {
    const { maxSeqNo, store } = this.contents;
    this.#visibleSeqNo = maxSeqNo;
    this.#segmentsChanged = false;
    this.publish({ maxSeqNo, segments: store.publish() });
  }
}
