import type { Numeric } from "../../../mapping/field-type.js";
import { bounded, toNumber } from "../../../script/json-values.js";
import { toText } from "../../../script/values.js";
import { DocumentScript } from "../../scripts/document-script.js";
import { ScriptDocument } from "../../scripts/script-document.js";
import { NUMBER_SORT_CONTEXT, STRING_SORT_CONTEXT } from "../../scripts/search-contexts.js";
import type { ShardContext } from "../../shard-context.js";
import type { ScriptSort, SortKey, SortValue } from "../../sort.js";
import { NestedChildren } from "./nested-children.js";
import { parseNumber, signed, type RankKey } from "./rank-key.js";
import { rankText, textRank } from "./text-rank.js";

/** Ranks documents by what a script returns for them, or for their nested documents. */
export function scriptKey(context: ShardContext, key: SortKey, { script, type }: ScriptSort): RankKey {
  const compiled = new DocumentScript(script, type === "number" ? NUMBER_SORT_CONTEXT : STRING_SORT_CONTEXT);
  const nested = key.nested && new NestedChildren(context, key.nested);
  const mode = key.mode ?? (key.descending ? "max" : "min");
  const toRank = (value: SortValue): Numeric =>
    signed(value instanceof Uint8Array ? textRank(value) : value!, key.descending);
  return {
    parse: (value) => (type === "number" ? parseNumber(key.field, value) : Buffer.from(String(value))),
    priority: () => 0,
    forSegment(segment) {
      const document = new ScriptDocument(context.reader);
      const childrenOf = nested?.forSegment(segment);
      const evaluate = (doc: number, score: number): Numeric => {
        document.moveTo(segment, doc);
        const value = compiled.run(document, score);
        if (type === "string") return textRank(Buffer.from(bounded(() => toText(value))));
        const number = toNumber(value);
        return Number.isNaN(number) ? Infinity : number;
      };
      return {
        rank(doc, score) {
          if (!childrenOf) return signed(evaluate(doc, score), key.descending);
          const values = childrenOf(doc)
            .slice(0, nested?.most)
            .map((child) => evaluate(child, score));
          if (values.length > 0) return signed(combine(values, mode), key.descending);
          return type === "string" ? 0n : Number.MAX_VALUE;
        },
        best: () => -Infinity,
        worst: () => Infinity,
        toValue: (rank) => (typeof rank === "bigint" ? rankText(rank) : signed(rank, key.descending)),
        toRank,
      };
    },
  };
}

function combine(values: Numeric[], mode: NonNullable<SortKey["mode"]>): Numeric {
  values.sort((a, b) => (a < b ? -1 : Number(a > b)));
  if (mode === "min" || mode === "max") return values.at(mode === "min" ? 0 : -1)!;
  const skipped = mode === "median" ? (values.length - 1) >> 1 : 0;
  const middle = values.slice(skipped, values.length - skipped) as number[];
  return middle.reduce((sum, value) => sum + value) / (mode === "sum" ? 1 : middle.length);
}
