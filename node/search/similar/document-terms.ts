/** A document's terms, by analysing its source again. */
import type { Analyzer, Piece, Token } from "../../analysis/analyzer.js";
import type { Json, JsonObject } from "../../base/json.js";
import { fieldValues } from "../fetch/source-values.js";
import { currentBudget, weigh } from "../query-budget.js";
import type { StringField } from "../query/terms/string-field.js";
import { termText } from "../query/terms/term-bytes.js";
import { piecesWithinBudget } from "../query/text/analyzed-text.js";
import type { ShardContext } from "../shard-context.js";

/** Positions and offsets run on from one value to the next. `analyzer` is in place of the field's own. */
export function documentTokens(source: JsonObject, field: StringField, analyzer?: Analyzer): Token[] {
  let [position, offset] = [0, 0];
  return fieldValues(source, field).flatMap((value) => {
    if (typeof value === "object") return [];
    const pieces = valuePieces(value, field, analyzer);
    const tokens = pieces
      .flatMap((piece) => piece.tokens)
      .map((token) => ({
        ...token,
        position: position + token.position,
        start: offset + token.start,
        end: offset + token.end,
      }));
    currentBudget().hold(weigh(tokens));
    position += (pieces.at(-1)?.positions ?? 0) + (field.storage === "text" ? field.positionIncrementGap : 0);
    offset += String(value).length + 1;
    return tokens;
  });
}

function valuePieces(value: Exclude<Json, object | null>, field: StringField, analyzer: Analyzer | undefined): Piece[] {
  const text = String(value);
  if (field.storage === "text") return piecesWithinBudget(analyzer ?? field.indexAnalyzer, text);
  if (analyzer) return piecesWithinBudget(analyzer, text);
  const term = field.fromSource(value);
  return term
    ? [{ tokens: [{ term: termText(term), position: 0, start: 0, end: text.length, type: "word" }], positions: 1 }]
    : [];
}

/** With the deleted ones left out. */
export function liveDocuments({ reader }: ShardContext): number {
  return reader.segments.reduce((sum, { segment, deletedRoots }) => sum + segment.rootCount - deletedRoots, 0);
}
