import { PREFIX_SIZES, shingledAnalyzer, shinglePrefixAnalyzer } from "../../analysis/shingled-analyzer.js";
import type { JsonObject } from "../../base/json.js";
import type { TextFieldType } from "../field-type.js";
import type { FieldKind } from "./field-kind.js";
import type { Parameter } from "./parameters.js";
import { mapperOfText, text } from "./text.js";

const DEFAULT_SHINGLE_SIZE = 3;
const PREFIX_FIELD = "_index_prefix";

const MAX_SHINGLE_SIZE: Parameter = {
  default: DEFAULT_SHINGLE_SIZE,
  explicit: true,
  read(fields, name) {
    const size = fields.integer(name) ?? DEFAULT_SHINGLE_SIZE;
    if (size >= 2 && size <= 4) return size;
    throw fields.fail(`[${name}] must be at least [2] and at most [4], got [${size}]`);
  },
};

/** `_2gram` and so on, and last the field of the longest shingles' prefixes. */
export function shingleFieldNames(definition: JsonObject): string[] {
  const longest = (definition.max_shingle_size as number | undefined) ?? DEFAULT_SHINGLE_SIZE;
  return [...Array.from({ length: longest - 1 }, (_, i) => `_${i + 2}gram`), PREFIX_FIELD];
}

/** Text, with fields of its shingles beside it. */
export const searchAsYouType: FieldKind = {
  parameters: { ...text.parameters, max_shingle_size: MAX_SHINGLE_SIZE },
  build(context) {
    const prefixes = { path: `${context.common.path}.${PREFIX_FIELD}`, longest: PREFIX_SIZES.max };
    const root = { ...(text.build(context).type as TextFieldType), prefixes };
    const companions = shingleFieldNames(context.definition).map((name, i) => {
      const holdsPrefixes = name === PREFIX_FIELD;
      const size = holdsPrefixes ? i + 1 : i + 2;
      return mapperOfText({
        ...root,
        path: `${root.path}.${name}`,
        stored: false,
        hasNorms: root.hasNorms && !holdsPrefixes,
        indexAnalyzer: (holdsPrefixes ? shinglePrefixAnalyzer : shingledAnalyzer)(root.indexAnalyzer, size),
        searchAnalyzer: shingledAnalyzer(root.searchAnalyzer, size),
        searchQuoteAnalyzer: shingledAnalyzer(root.searchQuoteAnalyzer, size),
      });
    });
    return { ...mapperOfText(root), companions };
  },
};
