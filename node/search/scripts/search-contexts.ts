/** What scripts in a search can name. */
import { parseDuration } from "../../base/units.js";
import { DEFAULT_DATE_FORMAT, dateFormat } from "../../mapping/dates/date-format.js";
import { arcDistance, parseDistance } from "../../mapping/geo/distance.js";
import { parsePoint } from "../../mapping/geo/parse-point.js";
import { as, asDouble, asInt, asString, illegal } from "../../script/casts.js";
import type { ScriptContext } from "../../script/compile-script.js";
import { Point, type DocLookup } from "../../script/library/documents.js";
import { hashCode } from "../../script/library/objects.js";
import { Temporal } from "../../script/library/temporal.js";
import { meter } from "../../script/meter.js";
import { double, type Value } from "../../script/values.js";
import { DECAY_SHAPES, decayCurve } from "./decay.js";
import { ScriptDocument } from "./script-document.js";

/** The document of the running script, which a context's functions find as its first variable. */
const running = (): DocLookup => meter.variables[0] as DocLookup;

export const FIELD_FUNCTIONS = {
  "field/1": (name: Value) => running().field(asString(name)),
  "$/2": (name: Value, otherwise: Value) => running().field(asString(name)).items.at(0) ?? otherwise,
};

/** In [0, 1), and the same for the same seed, value and shard. Without a field the value is the document's address. */
export function randomScore(doc: DocLookup, seed: number, field: string | undefined): number {
  const place = doc instanceof ScriptDocument ? doc : undefined;
  const value =
    field === undefined ? `${place?.address.segment}/${place?.address.doc}` : (doc.values(field).at(0) ?? null);
  const mix = (bits: number): number => {
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return bits ^ (bits >>> 16);
  };
  const salt = mix(seed) + hashCode(`${place?.reader.indexName}/${place?.reader.shard}`);
  return (mix(mix(hashCode(value)) ^ salt) >>> 8) / 2 ** 24;
}

function millisOf(text: string): number {
  const instant = dateFormat(DEFAULT_DATE_FORMAT).tryParse(text);
  if (!instant) throw illegal(`failed to parse date field [${text}] with format [${DEFAULT_DATE_FORMAT}]`);
  return instant.millis;
}

/** How each kind reads a scale or an offset, and measures a value's distance from an origin. */
const DECAY_KINDS: Record<
  string,
  [length: (value: Value) => number, distance: (origin: Value, value: Value) => number]
> = {
  Numeric: [asDouble, (origin, value) => Math.abs(asDouble(value) - asDouble(origin))],
  Geo: [
    (text) => parseDistance(asString(text)),
    (origin, value) => arcDistance(parsePoint(asString(origin)), as(Point, value).point),
  ],
  Date: [
    (text) => parseDuration(asString(text), "decay"),
    (origin, value) => Math.abs(as(Temporal, value).numeric() - millisOf(asString(origin))),
  ],
};

const DECAY_FUNCTIONS = Object.entries(DECAY_KINDS).flatMap(([kind, [length, distance]]) =>
  DECAY_SHAPES.map((shape) => {
    const call = (origin: Value, scale: Value, offset: Value, decay: Value, value: Value): Value => {
      meter.spend(50);
      return double(decayCurve(shape, length(scale), length(offset), asDouble(decay))(distance(origin, value)));
    };
    return [`decay${kind}${shape[0].toUpperCase()}${shape.slice(1)}/5`, call] as const;
  }),
);

const withDoc = (name: string, returns: string, ...others: string[]): ScriptContext => ({
  name,
  returns,
  variables: ["doc", "_score", ...others],
  functions: FIELD_FUNCTIONS,
});

export const FILTER_CONTEXT: ScriptContext = { ...withDoc("filter", "boolean"), variables: ["doc"] };
export const FIELD_CONTEXT: ScriptContext = { ...withDoc("field", "def"), variables: ["doc"] };
export const TERMS_SET_CONTEXT: ScriptContext = { ...withDoc("terms_set", "Number"), variables: ["doc"] };
export const NUMBER_SORT_CONTEXT = withDoc("number_sort", "def");
export const STRING_SORT_CONTEXT = withDoc("string_sort", "def");

export const SCORE_CONTEXT: ScriptContext = {
  ...withDoc("score", "double", "explanation"),
  functions: {
    ...FIELD_FUNCTIONS,
    ...Object.fromEntries(DECAY_FUNCTIONS),
    "saturation/2": (value, k) => double(asDouble(value) / (asDouble(k) + asDouble(value))),
    "sigmoid/3"(value, k, a) {
      const [raised, pivot] = [value, k].map((each) => asDouble(each) ** asDouble(a));
      return double(raised / (pivot + raised));
    },
    "randomScore/1": (seed) => double(randomScore(running(), asInt(seed), undefined)),
    "randomScore/2": (seed, field) => double(randomScore(running(), asInt(seed), asString(field))),
  },
};
