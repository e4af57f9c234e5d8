import type { Settings } from "../base/settings.js";

/** How a field scores a term or a phrase. */
export interface Similarity {
  readonly k1: number;
  readonly b: number;
  /** A match scores its boost, whatever its frequency and rarity. */
  readonly isBoolean: boolean;
}

const BM25: Similarity = { k1: 1.2, b: 0.75, isBoolean: false };
const BOOLEAN: Similarity = { k1: 0, b: 0, isBoolean: true };
const BUILT_IN = new Map([
  ["BM25", BM25],
  ["boolean", BOOLEAN],
]);

/** `name` is a field's `similarity`, which the mapping has checked. */
export function similarityOf(settings: Settings, name = "default"): Similarity {
  const option = (key: string): unknown => settings[`index.similarity.${name}.${key}`];
  if (option("type") === "boolean") return BOOLEAN;
  return (
    BUILT_IN.get(name) ?? { k1: Number(option("k1") ?? BM25.k1), b: Number(option("b") ?? BM25.b), isBoolean: false }
  );
}

export function similarityNames(settings: Settings): string[] {
  const defined = Object.keys(settings).flatMap((key) => /^index\.similarity\.([^.]+)\.type$/.exec(key)?.[1] ?? []);
  return [...BUILT_IN.keys(), "default", ...defined];
}
