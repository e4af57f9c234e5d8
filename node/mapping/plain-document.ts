/** What a mapping tells the kernel that indexes plain documents without the parser. */
import type { IndexedField } from "./parsed-document.js";

/** The values that a kernel may index by itself, and as what. It must store exactly what `index` would. */
export interface PlainRules {
  /** For ASCII strings: a keyword of up to `longest` bytes, text for the standard analyzer, IPv4, or an ISO date. */
  readonly strings?: "keyword" | "text" | "ip" | "date";
  readonly longest?: number;
  readonly positionGap?: number;
  /** For numbers of up to 15 digits, of which integers lie between `min` and `max`; or for `true` and `false`. */
  readonly literals?: "integer" | "float" | "double" | "boolean";
  readonly min?: number;
  readonly max?: number;
}

export interface PlainTarget {
  readonly field: IndexedField;
  readonly rules: PlainRules;
  /** Whether a document must have exactly one value of it. */
  readonly isRequired: boolean;
}

export interface PlainObject {
  /** A field's targets, of which an ignored key has none. Nothing for a key that only the parser can follow. */
  member(name: string): PlainObject | PlainTarget[] | undefined;
}

export interface PlainRoot extends PlainObject {
  readonly hasRequiredField: boolean;
}
