import type { Random } from "./random.js";
import type { TestNode } from "./start-node.js";

export interface Item {
  readonly id: string;
  /** Unique, and in the order of indexing. */
  readonly seq: number;
  readonly price: number;
  readonly colour?: string;
  readonly text: string;
}

export const COLOURS = ["red", "green", "blue", "grey"];
export const WORDS = ["fox", "dog", "cat", "owl", "elk", "bee", "ant", "yak"];

const MAPPINGS = {
  properties: {
    id: { type: "keyword" },
    seq: { type: "long" },
    price: { type: "integer" },
    colour: { type: "keyword" },
    text: { type: "text" },
  },
};

export function randomItems(random: Random, count: number, firstSeq = 0): Item[] {
  return Array.from({ length: count }, (_, i) => ({
    id: `item-${firstSeq + i}`,
    seq: firstSeq + i,
    price: random.int(0, 20),
    ...(random.chance(0.8) && { colour: random.pick(COLOURS) }),
    text: Array.from({ length: random.int(1, 8) }, () => random.pick(WORDS)).join(" "),
  }));
}

export async function createItemIndex(node: TestNode, index: string, shards: number): Promise<void> {
  const settings = { number_of_shards: shards, number_of_replicas: 0 };
  expect((await node.request("PUT", `/${index}`, { settings, mappings: MAPPINGS })).status).toBe(200);
}

/** Each batch becomes a segment of its own. */
export async function indexItems(node: TestNode, index: string, items: readonly Item[], batch = 100): Promise<void> {
  for (let from = 0; from < items.length; from += batch) {
    const lines = items.slice(from, from + batch).flatMap((item) => [{ index: { _id: item.id } }, item]);
    expect((await node.request("POST", `/${index}/_bulk?refresh=true`, lines)).body.errors).toBe(false);
  }
}

export function idsOf(body: { hits: { hits: { _id: string }[] } }): string[] {
  return body.hits.hits.map((hit) => hit._id);
}
