import { randomUUID } from "node:crypto";
import { TrawlError } from "../../base/errors.js";
import { stringifyJson, type Json } from "../../base/json.js";
import { KIB } from "../../base/units.js";
import { currentBudget } from "../query-budget.js";

/** A stand-in for bytes is a string behind a mark that no user can guess. */
const MARK = randomUUID();
const STAND_IN = new RegExp(`"${MARK}(\\d+)"`);

/** A bucket's object with its text. */
const BUCKET_BYTES = 160;
/** The least that a bucket takes as JSON, of which there are two copies in the end. */
const LEAST_BUCKET_BYTES = 2 * 24;
/** Objects of more than this are turned into bytes, while they are young and cheap to collect. */
const MAX_UNWRITTEN_BYTES = 512 * KIB;
const PIECE_BYTES = 200;

const encoder = new TextEncoder();
const [OPEN, COMMA, CLOSE] = ["[", ",", "]"].map((text) => encoder.encode(text));

/** Writes the aggregations of one response. A small one is objects until the end; a large one never is all at once. */
export class ResponseWriter {
  readonly #budget = currentBudget();
  readonly #standIns = new Map<number, readonly Uint8Array[]>();
  #lastStandIn = 0;
  #buckets = 0;

  /** `maxBuckets` is `search.max_buckets`, if that is set. */
  constructor(private readonly maxBuckets = Infinity) {}

  /** Refuses now a number of buckets that would be refused later. */
  expect(count: number): void {
    if (this.#buckets + count > this.maxBuckets) throw tooManyBuckets(this.maxBuckets, this.#buckets + count);
    this.#budget.expect(count * LEAST_BUCKET_BYTES);
  }

  /** An array of buckets, or a stand-in for one. */
  list<Item>(items: readonly Item[], render: (item: Item) => Json): Json {
    const budget = this.#budget;
    this.#count(items.length);
    const pieces: Uint8Array[] = [];
    let unwritten: Json[] = [];
    let mark = budget.built;
    for (let i = 0; i < items.length; i++) {
      budget.build(BUCKET_BYTES);
      unwritten.push(render(items[i]));
      const endsWritten = pieces.length > 0 && i === items.length - 1;
      if (budget.built - mark < MAX_UNWRITTEN_BYTES && !endsWritten) continue;
      const written = this.#write(stringifyJson(unwritten).slice(1, -1));
      pieces.push(pieces.length === 0 ? OPEN : COMMA);
      for (const piece of written) pieces.push(piece);
      budget.replace(mark, byteLength(written) + PIECE_BYTES * written.length);
      [unwritten, mark] = [[], budget.built];
    }
    if (pieces.length === 0) return unwritten;
    pieces.push(CLOSE);
    return this.#standIn(pieces);
  }

  /** Stands for an array of `count` buckets that is JSON already. */
  writtenList(count: number, json: Uint8Array): Json {
    this.#count(count);
    return this.raw(json);
  }

  /** Buckets by name. */
  keyed<Item>(items: readonly Item[], name: (item: Item) => string, render: (item: Item) => Json): Json {
    this.#count(items.length);
    this.#budget.build(2 * BUCKET_BYTES * items.length);
    return Object.fromEntries(items.map((item) => [name(item), render(item)]));
  }

  /** Stands for bytes that are JSON already. It may be used once. */
  raw(json: Uint8Array): Json {
    return this.#standIn([json]);
  }

  /** The bytes have a buffer of their own. */
  finish(json: Json): Uint8Array {
    const pieces = this.#write(stringifyJson(json));
    if (pieces.length === 1) return pieces[0];
    const length = byteLength(pieces);
    this.#budget.build(length);
    const joined = Buffer.allocUnsafeSlow(length);
    pieces.reduce((at, piece) => (joined.set(piece, at), at + piece.length), 0);
    return joined;
  }

  #count(buckets: number): void {
    this.expect(buckets);
    this.#buckets += buckets;
  }

  #standIn(pieces: readonly Uint8Array[]): string {
    this.#standIns.set(++this.#lastStandIn, pieces);
    return MARK + this.#lastStandIn;
  }

  #write(text: string): readonly Uint8Array[] {
    if (this.#standIns.size === 0) return [encoder.encode(text)];
    return text.split(STAND_IN).flatMap((part, i) => {
      if (i % 2 === 0) return Buffer.from(part);
      const pieces = this.#standIns.get(Number(part))!;
      this.#standIns.delete(Number(part));
      return pieces;
    });
  }
}

function byteLength(pieces: readonly Uint8Array[]): number {
  return pieces.reduce((sum, { length }) => sum + length, 0);
}

const SETTING_ADVICE =
  "This limit can be set by changing the [search.max_buckets] cluster level setting. " +
  "A [composite] aggregation can page through the buckets.";

export function tooManyBuckets(limit: number, count: number, advice = SETTING_ADVICE): TrawlError {
  return new TrawlError(
    400,
    "too_many_buckets_exception",
    `Trying to create too many buckets. Must be less than or equal to: [${limit}] but was [${count}]. ${advice}`,
    { max_buckets: limit },
  );
}
