import { mapperError } from "../mapping-errors.js";
import type { ParsedDocument } from "../parsed-document.js";
import type { NumberFieldType } from "../field-type.js";
import { numberMapper } from "./column-mappers.js";
import type { FieldKind } from "./field-kind.js";
import { integer } from "./integer.js";
import { COLUMN_PARAMETERS, flag, word } from "./parameters.js";
import { namedAnalyzer } from "./text.js";

/** An integer: the number of tokens in a text. */
export const tokenCount: FieldKind = {
  parameters: { ...COLUMN_PARAMETERS, analyzer: word(), enable_position_increments: flag(true) },
  build(context) {
    const analyzer = namedAnalyzer(context, "analyzer");
    if (!analyzer) throw mapperError(`Analyzer must be set for field [${context.common.path}] but wasn't.`);
    const countsGaps = context.definition.enable_position_increments !== false;
    let tape: ParsedDocument | undefined;
    const mapper = numberMapper(context, {
      ...(integer.build(context).type as NumberFieldType),
      convert({ text }) {
        let [last, distinct, all] = [-1, 0, 0];
        for (const { tokens, positions } of analyzer.analyzeInPieces(text, (bytes) => tape?.expectBriefly(bytes))) {
          all = positions;
          for (const { position } of tokens) {
            if (position > last) distinct++;
            last = position;
          }
        }
        return countsGaps ? all : distinct;
      },
    });
    return {
      ...mapper,
      index(value, into) {
        tape = into;
        try {
          return mapper.index(value, into);
        } finally {
          tape = undefined;
        }
      },
    };
  },
};
