/** What the types that share a storage have in common: each needs only to say how it converts a value. */
import { illegalArgument } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import type { CommonFieldType, FormatOptions, KeywordFieldType, NumberFieldType, Numeric } from "../field-type.js";
import { unlessRefused } from "../mapping-errors.js";
import { sourceValue, type FieldContext, type FieldMapper, type SourceValue } from "./field-kind.js";

export type Shortcuts = Pick<FieldMapper, "indexAscii" | "indexNumber" | "plain">;

type TermTraits = Pick<
  KeywordFieldType,
  "presenter" | "splitsQueries" | "interval" | "ends" | "datePattern" | "completion" | "feature"
>;

interface Conversion<Stored> {
  /** Throws for a malformed value. */
  readonly convert: (value: SourceValue) => Stored | undefined;
}

/** Here a value that converts to nothing counts as null. */
export function numberMapper(
  context: FieldContext,
  behaviour: Conversion<Numeric> & Pick<NumberFieldType, "family" | "datePattern" | "range" | "valueFormat">,
  shortcuts: (type: NumberFieldType) => Shortcuts = () => ({}),
): FieldMapper {
  const { family, datePattern, range, valueFormat } = behaviour;
  const nullValue = context.definition.null_value;
  const convert = (value: SourceValue): Numeric | undefined =>
    behaviour.convert(value) ?? (nullValue === undefined ? undefined : behaviour.convert(sourceValue(nullValue)));
  const fromSource = sourceReader(context, convert);
  const type: NumberFieldType = {
    ...context.common,
    storage: "number",
    family,
    datePattern,
    range,
    valueFormat,
    fromSource,
  };
  return {
    type,
    ...shortcuts(type),
    index(value, into) {
      const stored = convert(value);
      if (stored !== undefined) into.addNumber(type, stored);
      return true;
    },
  };
}

/** Here a value that converts to nothing counts as ignored. */
export function keywordMapper(
  context: FieldContext,
  behaviour: Conversion<string | Uint8Array> &
    Pick<KeywordFieldType, "family" | "term" | "termRange" | "valueFormat"> &
    TermTraits,
  shortcuts: (type: KeywordFieldType) => Shortcuts = () => ({}),
): FieldMapper {
  const { convert, ...queries } = behaviour;
  const fromSource = sourceReader(context, (value) => {
    const term = convert(value);
    return typeof term === "string" ? Buffer.from(term) : term;
  });
  const scoresTerms = context.definition.use_similarity === true;
  const type: KeywordFieldType = { ...context.common, storage: "keyword", ...queries, scoresTerms, fromSource };
  return {
    type,
    ...shortcuts(type),
    index(value, into) {
      const term = convert(value);
      if (term !== undefined) into.addKeyword(type, term);
      return term !== undefined;
    },
  };
}

/** For a type whose values are checked and stored as one number each, which only `exists` can ask about. */
export function existenceMapper(
  context: FieldContext,
  convert: (value: SourceValue) => Numeric | undefined,
): FieldMapper {
  const { path, type } = context.common;
  const refuse = (): never => {
    throw illegalArgument(`Field [${path}] of type [${type}] supports only [exists] queries`);
  };
  return numberMapper(
    {
      ...context,
      common: { ...context.common, searchable: true, aggregatable: false, presenter: asWritten(context.common) },
    },
    { family: "opaque", convert, range: refuse, valueFormat: refuse },
  );
}

/** For a type whose terms only its own queries can read. */
export function opaqueTermMapper(
  context: FieldContext,
  convert: (value: SourceValue) => Uint8Array | undefined,
  traits: TermTraits,
): FieldMapper {
  const { path, type } = context.common;
  const refuse = (what: string) => (): never => {
    throw illegalArgument(`Field [${path}] of type [${type}] does not support ${what}`);
  };
  return keywordMapper(context, {
    family: "opaque",
    convert,
    term: refuse("this query"),
    termRange: () => undefined,
    valueFormat: refuse("[docvalue_fields]"),
    presenter: asWritten(context.common),
    ...traits,
  });
}

export function asWritten({ path, type }: FieldContext["common"]): CommonFieldType["presenter"] {
  return (format) => {
    if (format !== undefined) throw illegalArgument(`Field [${path}] of type [${type}] doesn't support formats.`);
    return (value) => value ?? undefined;
  };
}

export function refuseFormat({ common }: FieldContext, { format }: FormatOptions): void {
  if (format === undefined) return;
  throw illegalArgument(`Field [${common.path}] of type [${common.type}] does not support custom formats`);
}

function sourceReader<Stored>(
  { definition }: FieldContext,
  convert: (value: SourceValue) => Stored | undefined,
): (value: Json) => Stored | undefined {
  return (value) => {
    const json = value ?? definition.null_value;
    return json === undefined ? undefined : unlessRefused(() => convert(sourceValue(json)));
  };
}
