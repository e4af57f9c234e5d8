import type { ShardContext } from "../../shard-context.js";
import type { SortKey } from "../../sort.js";
import { signed, type RankKey } from "./rank-key.js";
import { rankText, textRank } from "./text-rank.js";

export function isName({ field }: SortKey): boolean {
  return field === "_id" || field === "_index";
}

/** `_id` and `_index` have no column. An id is read from its stored document, which is slow but takes no memory. */
export function nameKey({ reader }: ShardContext, { field, descending }: SortKey): RankKey {
  const rankOf = (name: Uint8Array): bigint => signed(textRank(name), descending) as bigint;
  const fixed = field === "_index" ? rankOf(Buffer.from(reader.indexName)) : undefined;
  return {
    parse: (value) => Buffer.from(String(value)),
    priority: () => 0,
    forSegment(index) {
      const { segment } = reader.segments[index];
      const roots = segment.roots();
      function idOf(doc: number): string {
        while (roots && !((roots[doc >> 3] >> (doc & 7)) & 1)) doc++;
        return segment.document(doc).id;
      }
      return {
        rank: (doc) => fixed ?? rankOf(Buffer.from(idOf(doc))),
        best: () => -Infinity,
        worst: () => Infinity,
        toValue: (rank) => rankText(rank as bigint),
        toRank: (value) => rankOf(value as Uint8Array),
      };
    },
  };
}
