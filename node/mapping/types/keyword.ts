import { illegalArgument } from "../../base/errors.js";
import { mapperError } from "../mapping-errors.js";
import { Entry, MAX_TERM_BYTES } from "../parsed-document.js";
import { keywordMapper, refuseFormat } from "./column-mappers.js";
import { similarityName, type FieldContext, type FieldKind, type FieldMapper } from "./field-kind.js";
import {
  choice,
  COLUMN_PARAMETERS,
  count,
  DIMENSION_PARAMETERS,
  flag,
  onlyDefault,
  SIMILARITY,
  updatable,
  word,
} from "./parameters.js";

const IGNORE_ABOVE = updatable(count(2 ** 31 - 1));

export const keyword: FieldKind = {
  parameters: {
    ...COLUMN_PARAMETERS,
    ...DIMENSION_PARAMETERS,
    eager_global_ordinals: updatable(flag(false)),
    null_value: word(),
    ignore_above: IGNORE_ABOVE,
    index_options: onlyDefault(choice("docs", "freqs")),
    norms: onlyDefault(flag(false)),
    similarity: SIMILARITY,
    use_similarity: updatable(flag(false)),
    normalizer: word(),
    split_queries_on_whitespace: updatable(flag(false)),
  },
  build,
};

export const wildcard: FieldKind = {
  parameters: { ...COLUMN_PARAMETERS, null_value: word(), ignore_above: IGNORE_ABOVE, normalizer: word() },
  build,
};

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

function build(context: FieldContext): FieldMapper {
  const { common, definition, settings } = context;
  const ignoreAbove = (definition.ignore_above as number | undefined) ?? settings.ignoreAbove;
  const normalizer = findNormalizer(context);
  const normalize = (text: string): string => (normalizer ? normalizer(text) : text);
  const longestPlain = normalizer ? -1 : Math.min(ignoreAbove, MAX_TERM_BYTES);
  return keywordMapper(
    { ...context, common: { ...common, similarity: similarityName(context) } },
    {
      family: "string",
      splitsQueries: definition.split_queries_on_whitespace === true,
      convert({ json, text }) {
        if (typeof json === "object") throw illegalArgument("Expected text, but found an object");
        if (text.length > ignoreAbove) return undefined;
        // Stack traces are kept in such fields, and the longest of them must not cost their documents.
        if (common.type === "wildcard" && Buffer.byteLength(text) > MAX_TERM_BYTES) return undefined;
        return common.searchable ? checkTermLength(normalize(text), common.path) : text;
      },
      term: (value) => Buffer.from(normalize(String(value))),
      termRange: () => undefined,
      valueFormat(options) {
        refuseFormat(context, options);
        return { parse: (value) => Buffer.from(String(value)), format: (stored) => decoder.decode(stored) };
      },
    },
    (type) => ({
      plain: { strings: "keyword", longest: longestPlain },
      indexAscii(start, end, into) {
        if (end - start > longestPlain) return false;
        into.push(Entry.KEYWORD, type, start, end, 0);
        return true;
      },
    }),
  );
}

function findNormalizer({ common, definition, analysis }: FieldContext): ((text: string) => string) | undefined {
  const name = definition.normalizer as string | undefined;
  if (name === undefined) return undefined;
  const normalizer = analysis.normalizer(name);
  if (!normalizer) throw mapperError(`normalizer [${name}] not found for field [${common.path}]`);
  return normalizer;
}

export function checkTermLength(term: string, path: string): string {
  if (3 * term.length <= MAX_TERM_BYTES || Buffer.byteLength(term) <= MAX_TERM_BYTES) return term;
  throw illegalArgument(
    `Document contains at least one immense term in field="${path}" (whose UTF8 encoding is longer than the max ` +
      `length ${MAX_TERM_BYTES}). Set [ignore_above], or map the field as text`,
  );
}
