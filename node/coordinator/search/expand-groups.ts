import type { SearchSource } from "../../search/request/search-source.js";
import type { SortValue } from "../../search/sort.js";
import type { SearchSummary } from "../../shards/search/search-actions.js";
import type { Expansion } from "../../shards/search/search-tasks.js";
import { forEachLimited } from "./for-each-limited.js";
import type { HeldReplies } from "./held-replies.js";
import { hitsPieces } from "./render-hits.js";

/** A collapsed hit ends with its `inner_hits`, so these two braces close that object and the hit. */
const ENDING = Buffer.from("}}");
const OPENING_BRACE = 0x7b;

type GroupSearch = (group: SearchSource["group"]) => Promise<{ summary: SearchSummary; hits: readonly Uint8Array[] }>;

/** Adds its group's inner hits to each collapsed hit. A group spans shards, so each takes a search of them all. */
export async function expandGroups(
  heads: readonly { readonly json: Uint8Array; readonly value: SortValue }[],
  { names, concurrency, totalAsInteger }: Expansion,
  replies: HeldReplies,
  search: GroupSearch,
): Promise<Uint8Array[]> {
  const expanded: Uint8Array[] = [];
  await forEachLimited(heads, concurrency, async ({ json, value }, rank) => {
    const pieces = [json.subarray(0, -ENDING.length)];
    for (const [innerHits, name] of names.entries()) {
      const { summary, hits } = await search({ innerHits, value });
      const comma = innerHits === 0 && pieces[0].at(-1) === OPENING_BRACE ? "" : ",";
      const own = hitsPieces(`${comma}${JSON.stringify(name)}:{`, summary, hits, totalAsInteger);
      replies.add(own.reduce((sum, { length }) => sum + length, 0));
      pieces.push(Buffer.concat(own), Buffer.from("]}}"));
    }
    expanded[rank] = Buffer.concat([...pieces, ENDING]);
  });
  return expanded;
}
