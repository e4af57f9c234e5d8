/** The fields that a random index has, and the values that its documents and queries draw from. */
import type { Dice } from "./dice.js";
import type { Json } from "./json.js";

export type Family = "text" | "keyword" | "whole" | "fraction" | "date" | "boolean" | "ip";

export interface Field {
  readonly name: string;
  readonly family: Family;
  readonly mapping: Json;
  /** In ascending order, except for text and keywords. */
  readonly values: readonly Json[];
  /** Holds the limits of its type, so that its sums depend on their order and its histograms have no end. */
  readonly extreme?: boolean;
}

export const WORDS =
  "the quick quack brown fox foxes Fox dog dogs lazy jumps jumping a of café cafe Über 東京 42 wi-fi it's".split(" ");
const KEYWORDS = [
  ..."a ab abc abd b B Ab red green é z 10 9 東京 😀 ～".split(" "),
  "",
  "two words",
  "a rather long one",
];
export const DATES = [
  "2023-10-29T00:30:00Z",
  "2023-10-29T01:30:00Z",
  "2023-11-05T06:30:00Z",
  "2023-12-31T23:59:59.999Z",
  "2024-01-01",
  "2024-01-01T05:30:00+02:00",
  1706745600000,
  "2024-02-29T12:00:00.5Z",
  "2024-03-10T07:00:00Z",
  "2024-03-31T00:59:59Z",
  "2024-03-31T01:00:00Z",
];
const NANOS = [
  "2024-01-01T00:00:00Z",
  "2024-01-01T00:00:00.000000001Z",
  "2024-01-31T23:59:59.999999999Z",
  "2024-03-02",
];
const ADDRESSES = [
  "::1",
  "0.0.0.0",
  "10.0.0.1",
  "10.0.0.255",
  "10.0.1.0",
  "192.168.1.1",
  "255.255.255.255",
  "2001:db8::1",
];
const SMALL = [-100, -7, -1, 0, 1, 2, 3, 5, 10, 11, 50, 127];
const FRACTIONS = [-20.5, -1, -0.1, 0, 0.1, 0.25, 1, 1.005, 2.5, 3.3, 10, 99.99];
const LONGS = [
  -(2n ** 63n),
  -(2n ** 53n) - 1n,
  -1,
  0,
  2 ** 31,
  2n ** 53n,
  2n ** 53n + 1n,
  2n ** 63n - 2n,
  2n ** 63n - 1n,
];
const UNSIGNED = [0, 1, 7, 2n ** 53n + 1n, 2n ** 63n - 1n, 2n ** 63n, 2n ** 64n - 1n];
const DOUBLES = [-1e300, -1, 0, 5e-324, 1e-7, 0.30000000000000004, 1e21, 1.7976931348623157e308];

export const ANALYSIS = {
  analyzer: { folded: { tokenizer: "standard", filter: ["lowercase", "asciifolding"] } },
  normalizer: { folded: { type: "custom", filter: ["lowercase", "asciifolding"] } },
};
const ANALYZERS = ["standard", "english", "whitespace", "simple", "stop", "folded"];

export function randomFields(dice: Dice, prefix: string): Field[] {
  const field = (name: string, family: Family, values: readonly Json[], mapping: Json, extreme = false): Field => ({
    name: prefix + name,
    family,
    values,
    mapping: { ...mapping, ...dice.options({ null_value: family === "text" || extreme ? [] : values }, 0.2) },
    extreme,
  });
  const text = (): Json => ({
    type: "text",
    ...dice.options({ analyzer: ANALYZERS }, 0.6),
    ...dice.options({ norms: [false], position_increment_gap: [0, 2], similarity: ["boolean"] }, 0.15),
  });
  const keyword = (): Json => ({ type: "keyword", ...dice.options({ ignore_above: [2, 9], normalizer: ["folded"] }) });
  const scaled = { type: "scaled_float", scaling_factor: dice.pick([10, 100]) };
  const common = [
    field("title", "text", WORDS, text()),
    field("tag", "keyword", KEYWORDS, keyword()),
    field("count", "whole", SMALL, { type: dice.pick(["byte", "short", "integer", "long"]) }),
    field("price", "fraction", FRACTIONS, { type: dice.pick(["float", "double"]) }),
    field("at", "date", DATES, { type: "date" }),
  ];
  if (prefix !== "") return common;
  return [
    ...common,
    field("body", "text", WORDS, { ...text(), fields: { raw: keyword() } }),
    field("user.name", "keyword", KEYWORDS.slice(0, 7), { ...keyword(), fields: { text: text() } }),
    field("ratio", "fraction", FRACTIONS, dice.pick([{ type: "half_float" }, scaled])),
    field("long", "whole", LONGS, { type: "long" }, true),
    field("unsigned", "whole", UNSIGNED, { type: "unsigned_long" }, true),
    field("double", "fraction", DOUBLES, { type: "double" }, true),
    field("nanos", "date", NANOS, { type: "date_nanos" }),
    field("flag", "boolean", [false, true], { type: "boolean" }),
    field("ip", "ip", ADDRESSES, { type: "ip" }),
  ];
}

export function withMultiFields(fields: readonly Field[]): Field[] {
  return fields.flatMap((field) => [
    field,
    ...Object.entries<Json>(field.mapping.fields ?? {}).map(([name, mapping]) => ({
      ...field,
      name: `${field.name}.${name}`,
      family: mapping.type as Family,
      mapping,
    })),
  ]);
}

/** The fields that a query or aggregation may name: those of the root documents, or of the nested ones. */
export class Scope {
  constructor(
    readonly dice: Dice,
    readonly fields: readonly Field[],
    readonly nested?: Scope,
  ) {}

  of(...families: Family[]): Field {
    return this.dice.pick(this.fields.filter((field) => families.includes(field.family)));
  }

  any(): Field {
    return this.dice.pick(this.fields);
  }

  /** A field with doc values. */
  column(): Field {
    return this.of("keyword", "whole", "fraction", "date", "boolean", "ip");
  }

  /** A number that can be added up. */
  modest(): Field {
    const field = this.of("whole", "fraction");
    return field.extreme ? this.modest() : field;
  }

  value(field: Field): Json {
    return this.dice.pick(field.values);
  }

  /** Two of the field's values, the lesser first. */
  bounds(field: Field): Json[] {
    const positions = this.dice.several(2, 2, () => this.dice.int(0, field.values.length - 1));
    return positions.sort((a, b) => a - b).map((position) => field.values[position]);
  }
}
