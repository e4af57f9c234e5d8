import { illegalArgument } from "../../../base/errors.js";
import type { KeywordFieldType, TextFieldType } from "../../../mapping/field-type.js";
import { checkPattern } from "../parse-options.js";
import type { QueryField } from "../planner.js";
import { termBytes, termText } from "./term-bytes.js";

/** A field whose terms are UTF-8, so that a pattern can be matched against them. */
export type StringField = KeywordFieldType | TextFieldType;

export function isStringField(field: QueryField): field is StringField {
  return field.storage === "text" || (field.storage === "keyword" && field.family === "string");
}

export function stringField(field: QueryField, queryName: string): StringField {
  if (isStringField(field)) return field;
  throw illegalArgument(
    `Can only use ${queryName} queries on keyword and text fields - not on [${field.path}] which is of type [${field.type}]`,
  );
}

/** A keyword's normalizer applies to every query; a text field's analyzer does not. */
export function indexedTerm(field: StringField, text: string): Uint8Array {
  return field.storage === "keyword" ? field.term(text) : termBytes(text);
}

/** The same as text, to make an automaton of. */
export function indexedText(field: StringField, text: string): string {
  checkPattern(text);
  return field.storage === "keyword" ? termText(field.term(text)) : text;
}
