import { WINDOW_DOCS, WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import { nextSetBit } from "../../../kernels/bitsets.js";
import type { Address } from "../../../kernels/heap.js";
import type { ShardReader } from "../../shard-reader.js";
import { FoundHit, type ShardHit } from "../../sort.js";
import type { Ranking, WindowRanker } from "./ranking.js";

/** Where all matches have one score and nothing else orders them, the hits are simply the first that come. */
export class FirstHits implements Ranking, WindowRanker {
  readonly lead = "doc";
  readonly needsScores = false;
  readonly #hits: ShardHit[] = [];
  #segment = 0;

  constructor(
    private readonly reader: ShardReader,
    private readonly size: number,
    private readonly score: number,
  ) {}

  segments(): Iterable<number> {
    return this.reader.segments.keys();
  }

  enter(segment: number): WindowRanker | undefined {
    this.#segment = segment;
    return this.wants() ? this : undefined;
  }

  leave(): void {}

  hits(): ShardHit[] {
    return this.#hits;
  }

  wants(): boolean {
    return this.#hits.length < this.size;
  }

  promise(window: number): number {
    return window;
  }

  isHopeless(): boolean {
    return !this.wants();
  }

  floor(): number {
    return 0;
  }

  collect(window: number, mask: Address): void {
    for (let offset = 0; this.wants() && (offset = nextSetBit(mask, offset, WINDOW_DOCS)) < WINDOW_DOCS; offset++) {
      this.#hits.push(new FoundHit(this.#segment, (window << WINDOW_SHIFT) + offset, this.score));
    }
  }
}
