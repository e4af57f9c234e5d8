import type { ShardContext } from "../../../../node/search/shard-context.js";
import { systemClock } from "../../../../node/base/clock.js";
import { Deadline } from "../../../../node/search/deadline.js";
import type { ShardReader } from "../../../../node/search/shard-reader.js";
import { buildShard } from "../../../support/build-shard.js";
import type { Random } from "../../../support/random.js";

export type Value = string | number | bigint;

/** A root or nested document. Every field is a list; a text field's is its tokens. */
export interface Doc {
  readonly path: string | undefined;
  readonly fields: Readonly<Record<string, readonly Value[]>>;
  readonly children: readonly Doc[];
}

export interface Root extends Doc {
  /** Also its place in the order of writing. */
  readonly id: number;
  readonly deleted: boolean;
}

export interface Corpus {
  readonly roots: readonly Root[];
  readonly context: ShardContext;
}

export interface CorpusShape {
  readonly segmentSizes: readonly number[];
  readonly nested?: boolean;
  readonly deletes?: boolean;
  readonly sorted?: boolean;
}

export const TEXT_FIELDS = ["body", "title", "items.name", "items.parts.name"];
export const WORDS = Array.from({ length: 400 }, (_, i) => `w${i.toString(36)}`);
export const WIDE = 2n ** 62n;

const text = { type: "text" };
const keyword = { type: "keyword" };
const long = { type: "long" };
const parts = { type: "nested", properties: { name: text } };
const items = { type: "nested", properties: { name: text, quantity: long, parts } };
const MAPPING = {
  properties: {
    body: text,
    title: text,
    tag: { ...keyword, use_similarity: true },
    code: keyword,
    time: long,
    size: long,
    wide: long,
    ratio: { type: "double" },
    items,
  },
};

/** Low numbers are far more likely than high ones. */
export function skewed(random: Random, count: number): number {
  return Math.floor((count + 1) ** random.float()) - 1;
}

export const randomCode = (random: Random): string => random.int(0, 30_000).toString(36);

function several<T>(count: number, make: () => T): T[] {
  return Array.from({ length: count }, make);
}

function randomRoot(random: Random, id: number, shape: CorpusShape): Root {
  const words = (least: number, most: number): string[] =>
    several(least + skewed(random, most), () => WORDS[skewed(random, WORDS.length)]);
  const part = (): Doc => ({ path: "items.parts", fields: { "items.parts.name": words(1, 3) }, children: [] });
  const item = (): Doc => ({
    path: "items",
    fields: { "items.name": words(1, 4), "items.quantity": [random.int(0, 50)] },
    children: several(skewed(random, 3), part),
  });
  // One family is longer than a window, and some stretches lack a field altogether.
  const itemCount = !shape.nested ? 0 : id === 700 ? 3000 : skewed(random, 4);
  const barren = Math.floor(id / 4500) % 3 === 1;
  const fields = {
    body: words(1, 60),
    title: random.chance(0.5) ? words(1, 4) : [],
    tag: [...new Set(several(skewed(random, 4), () => WORDS[skewed(random, 30)]))],
    code: barren ? [] : [randomCode(random)],
    time: [id - random.int(0, 20)],
    size: barren ? [] : several(skewed(random, 5), () => random.int(-100, 400)),
    wide: several(random.int(0, 2), () => WIDE + BigInt(random.int(-3000, 3000))),
    ratio: random.chance(0.9) ? [random.int(-400, 400) / 8] : [],
  };
  const deleted = Boolean(shape.deletes) && id < 8000 && random.chance(0.15);
  return { id, deleted, path: undefined, fields, children: several(itemCount, item) };
}

function toSource({ fields, children }: Doc): object {
  const leaf = (path: string): string => path.split(".").at(-1)!;
  const entries = Object.entries(fields)
    .filter(([, values]) => values.length > 0)
    .map(([path, values]) => [leaf(path), TEXT_FIELDS.includes(path) ? values.join(" ") : values.map(String)]);
  const nested = children.length > 0 ? { [leaf(children[0].path!)]: children.map(toSource) } : {};
  return { ...Object.fromEntries(entries), ...nested };
}

export function contextOf(reader: ShardReader, deadline = new Deadline(systemClock, Infinity)): ShardContext {
  return { reader, now: 0, deadline };
}

export function randomCorpus(random: Random, shape: CorpusShape): Corpus {
  let id = 0;
  const segments = shape.segmentSizes.map((size) => several(size, () => randomRoot(random, id++, shape)));
  const roots = segments.flat();
  const reader = buildShard({
    mapping: MAPPING,
    indexSort: shape.sorted ? [{ field: "ratio", descending: true, mode: "max", missing: "last" }] : [],
    segments: segments.map((docs) => docs.map(toSource)),
    deleted: roots.filter((root) => root.deleted).map((root) => String(root.id)),
  });
  return { roots, context: contextOf(reader) };
}
