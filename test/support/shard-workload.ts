import { COMMIT_FILE, readCommit } from "../../node/engine/commit.js";
import type { WriteConditions, WriteRequest } from "../../node/engine/operation.js";
import { IDLE_MILLIS } from "../../node/engine/shard-writer.js";
import { Random } from "./random.js";
import { outcomeOf, ShardModel, type Outcome } from "./shard-model.js";
import { DIRECTORY, request, SimulatedShard } from "./simulated-shard.js";

const MAPPING = {
  properties: {
    rank: { type: "long" },
    title: { type: "text" },
    parts: { type: "nested", properties: { name: { type: "keyword" } } },
  },
};
const WORDS = ["cod", "herring", "net", "skipper", "tide", "größe"];

/** Drives a shard and its model through the same random writes, with many of them in flight at once. */
export class ShardWorkload {
  readonly shard: SimulatedShard;
  readonly model = new ShardModel();
  readonly random: Random;
  readonly isSorted: boolean;
  readonly #ids: string[];
  readonly #inFlight: Promise<unknown>[] = [];
  readonly #answers: [actual: Outcome[], expected: Outcome[]][] = [];
  #acknowledgedSeqNo = -1;

  constructor(seed: number) {
    const random = (this.random = new Random(seed));
    this.isSorted = seed % 3 === 0;
    this.#ids = Array.from({ length: random.pick([4, 30, 200]) }, (_, i) => (i % 7 ? `id-${i}` : `🐟${i}`));
    const settings = {
      "index.gc_deletes": "1000d",
      "index.refresh_interval": random.pick(["50ms", "1s", "-1"]),
      "index.translog.flush_threshold_size": random.pick(["4kb", "512mb"]),
      "index.merge.policy.segments_per_tier": random.pick(["2", "3", "10"]),
      "index.merge.policy.max_merged_segment": random.pick(["20kb", "1gb"]),
      ...(this.isSorted && { "index.sort.field": "rank", "index.sort.order": "desc" }),
    };
    this.shard = new SimulatedShard({ seed, mapping: MAPPING, settings });
    this.shard.bufferLimitBytes = random.pick([1, Infinity, Infinity]);
  }

  /** One random action. It throws only if the shard has failed. */
  async step(): Promise<void> {
    const { random, shard } = this;
    const roll = random.int(0, 99);
    if (roll < 55) this.#startBatch();
    else if (roll < 68) shard.writer.refresh();
    else if (roll < 74) shard.writer.flush();
    else if (roll < 77)
      this.#start(
        shard.writer.forceMerge(
          random.pick([{ maxSegments: 1 }, { maxSegments: 3 }, { onlyExpungeDeletes: true }, {}]),
        ),
      );
    else await shard.clock.advance(roll < 98 ? random.int(0, 30) : IDLE_MILLIS + 1000);
  }

  /** Waits for everything in flight, and checks each answer that was given. */
  async settle(): Promise<void> {
    await this.shard.clock.until(Promise.all(this.#inFlight.splice(0)));
    for (const [actual, expected] of this.#answers.splice(0)) expect(actual).toEqual(expected);
  }

  /** Opens the shard, and checks that it holds some prefix of the history that includes all that was acknowledged. */
  open(): void {
    const { shard, model } = this;
    const hasCommit = shard.files().includes(COMMIT_FILE);
    const committedSeqNo = hasCommit ? readCommit(shard.disk, DIRECTORY).maxSeqNo : -1;
    shard.open(model.maxSeqNo < 0);
    const { maxSeqNo } = shard.snapshot;
    expect(maxSeqNo).toBeGreaterThanOrEqual(this.#acknowledgedSeqNo);
    expect(maxSeqNo).toBeLessThanOrEqual(model.maxSeqNo);
    model.restart(maxSeqNo, committedSeqNo);
    // What a recovery has shown to searches must survive the next crash too.
    this.#acknowledgedSeqNo = maxSeqNo;
    this.checkSnapshot();
  }

  checkSnapshot(): void {
    const segments = this.shard.visible();
    const documents = segments.flat();
    if (this.isSorted) {
      const rankOf = ({ source }: { source: unknown }): number => (source as { rank: number }).rank;
      for (const segment of segments) {
        expect(segment).toEqual(segment.toSorted((a, b) => rankOf(b) - rankOf(a) || a.seqNo - b.seqNo));
      }
      documents.sort((a, b) => a.seqNo - b.seqNo);
    }
    expect(documents).toEqual(this.model.documents(this.shard.snapshot.maxSeqNo));
  }

  /** Only once everything has settled. */
  checkGets(): void {
    const ids = Array.from({ length: 10 }, () => this.#id());
    expect(ids.map((id) => this.shard.get(id))).toEqual(ids.map((id) => this.model.get(id)));
  }

  #start(work: Promise<unknown>): void {
    this.#inFlight.push(work.catch(() => undefined));
  }

  #startBatch(): void {
    const { random, shard, model } = this;
    const expected: Outcome[] = [];
    const requests = Array.from({ length: random.pick([1, 1, 4, 12]) }, () => {
      const next = this.#request();
      expected.push(model.apply(next, shard.primaryTerm));
      return next;
    });
    const { maxSeqNo } = model;
    const written = shard.writer.write(requests, random.chance(0.15) ? "true" : "false", random.chance(0.3));
    this.#start(
      written.then(({ results }) => {
        this.#acknowledgedSeqNo = Math.max(this.#acknowledgedSeqNo, maxSeqNo);
        this.#answers.push([results.map(outcomeOf), expected]);
      }),
    );
  }

  #request(): WriteRequest {
    const { random } = this;
    if (random.chance(0.15)) {
      this.#ids.push(`generated-${this.#ids.length}`);
      return request("create", this.#ids.at(-1)!, this.#document(), { generatedId: true });
    }
    const id = this.#id();
    const kind = random.pick(["index", "index", "index", "create", "update", "update", "delete", "delete"] as const);
    const more = { routing: random.chance(0.1) ? "r" : undefined, conditions: this.#conditions(kind, id) };
    if (kind === "delete") return request(kind, id, undefined, more);
    if (kind !== "update") return request(kind, id, this.#document(), more);
    const upsert = !more.conditions && random.chance(0.4) ? this.#document() : undefined;
    return request(kind, id, { doc: { rank: random.int(0, 3) }, upsert }, more);
  }

  #id(): string {
    return this.random.pick(this.random.chance(0.3) ? this.#ids.slice(-3) : this.#ids);
  }

  #conditions(kind: WriteRequest["kind"], id: string): WriteConditions | undefined {
    const { random } = this;
    if (kind === "create" || random.chance(0.7)) return undefined;
    const { seqNo = 0, primaryTerm = 1 } = this.model.get(id) ?? {};
    if (kind === "update" || random.chance(0.5)) {
      return { ifSeqNo: seqNo + random.pick([0, 0, 1]), ifPrimaryTerm: primaryTerm + random.pick([0, 0, 0, 1]) };
    }
    return { version: random.int(0, 8), versionType: random.pick(["external", "external_gte"] as const) };
  }

  #document(): object {
    const { random } = this;
    if (random.chance(0.04)) return { rank: "not a number" };
    return {
      rank: random.int(0, 9),
      title: `${random.pick(WORDS)} ${random.pick(WORDS)}`,
      ...(random.chance(0.3) && {
        parts: Array.from({ length: random.int(1, 3) }, () => ({ name: random.pick(WORDS) })),
      }),
      ...(random.chance(0.05) && { [`new${random.int(0, 9)}`]: 1 }),
    };
  }
}
