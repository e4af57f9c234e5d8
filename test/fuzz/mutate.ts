/** Turns valid inputs into ones that are nearly valid, which get much further into a parser than noise does. */
import { isObject, stringifyJson, type Json } from "../../node/base/json.js";
import type { Random } from "../support/random.js";

export const ODD_NUMBERS = [
  ...[0, 1, -1, 2, 0.5, -0.5, 1e-9, 5e-324, 255, 1025, 65_536, 2 ** 31 - 1, 2 ** 31, -(2 ** 31) - 1, 2 ** 32, 2 ** 53],
  ...[8.64e15, 1e19, 1e39, 1e308, -1e308, 2n ** 63n - 1n, -(2n ** 63n), 2n ** 64n, 10n ** 400n],
];

export const ODD_TEXTS = [
  ...["", " ", "*", "**", "-", "-*", ".", "..", "a.", ".a", "a..b", ",", "\\", '"', "\0", "\n", "\r\n", "\ufeff", "%"],
  ...[
    "__proto__",
    "constructor",
    "toString",
    "_id",
    "_index",
    "_source",
    "_score",
    "_doc",
    "_all",
    "_seq_no",
    "_routing",
  ],
  ...["NaN", "Infinity", "-Infinity", "1e999", "-0", "0x10", "null", "true", "\ud800", "😀", "İß", "é", "中文"],
  ...["0s", "-1", "1nanos", "9999999999999d", "100%", "-999%", "now", "now+999999999y", "<{now/d}>", "{", "[", "("],
  ...ODD_NUMBERS.map(String),
];

const ODD_VALUES: Json[] = [null, true, false, [], {}, [null], [[]], [{}], { "": {} }];
const REPEATS = [2, 3, 40, 330, 3000];
const MAX_TEXT_LENGTH = 100_000;

/** Cuts, repeats and splices. `others` are valid texts of the same language. */
export function mutateText(random: Random, text: string, others: readonly string[] = [text]): string {
  const span = (of: string): [number, number] => {
    const start = random.int(0, of.length);
    return [start, Math.min(of.length, start + random.pick([0, 1, 1, 2, 5, 20]))];
  };
  for (let edits = random.pick([1, 1, 1, 2, 4]); edits > 0; edits--) {
    const [start, end] = span(text);
    const other = random.pick(others);
    const put = (part: string): string => text.slice(0, start) + part + text.slice(end);
    text = random
      .pick([
        () => put(""),
        () => put(other.slice(...span(other))),
        () => put(other),
        () => put(random.pick(ODD_TEXTS)),
        () => put(String.fromCharCode(random.int(0x20, 0x7e))),
        () => put(text.slice(start, end).repeat(random.pick(REPEATS))),
        () => text.slice(0, start),
        () => text.replace(/\d+/g, (digits) => (random.chance(0.3) ? String(random.pick(ODD_NUMBERS)) : digits)),
      ])()
      .slice(0, MAX_TEXT_LENGTH);
  }
  return text;
}

/** Flips, overwrites, cuts and repeats bytes. */
export function mutateBytes(random: Random, original: Uint8Array): Buffer {
  let bytes = Buffer.from(original);
  for (let edits = random.pick([1, 1, 2, 8]); edits > 0; edits--) {
    const at = random.int(0, Math.max(0, bytes.length - 1));
    const end = Math.min(bytes.length, at + random.pick([1, 2, 4, 8, 64]));
    const put = (part: Uint8Array): void =>
      void (bytes = Buffer.concat([bytes.subarray(0, at), part, bytes.subarray(end)]));
    random.pick([
      () => (bytes[at] ^= 1 << random.int(0, 7)),
      () => (bytes[at] = random.int(0, 255)),
      () => bytes.fill(random.pick([0, 0x7f, 0x80, 0xff]), at, end),
      () => put(new Uint8Array(0)),
      () => put(Buffer.concat(Array(random.pick(REPEATS)).fill(bytes.subarray(at, end)))),
      () => (bytes = bytes.subarray(0, at)),
    ])();
  }
  return bytes;
}

/** Mutates JSON with what it has seen in some valid samples. */
export class JsonMutator {
  readonly #members: [key: string, value: Json][] = [];
  readonly #byKey = new Map<string, Json[]>();

  constructor(private readonly samples: readonly Json[]) {
    const learn = (json: Json, key: string): void => {
      this.#members.push([key, json]);
      this.#byKey.set(key, [...(this.#byKey.get(key) ?? []), json]);
      if (Array.isArray(json)) for (const item of json) learn(item, key);
      else if (isObject(json)) for (const [name, value] of Object.entries(json)) learn(value, name);
    };
    for (const sample of samples) learn(sample, "");
  }

  value(random: Random, json = random.pick(this.samples)): Json {
    for (let edits = random.pick([1, 1, 1, 2, 3]); edits > 0; edits--) json = this.#somewhere(random, json, "", 0);
    return json;
  }

  /** Now and then not even well-formed. */
  text(random: Random, json?: Json): string {
    const text = stringifyJson(this.value(random, json));
    return random.chance(0.04) ? mutateText(random, text) : text;
  }

  #somewhere(random: Random, json: Json, key: string, depth: number): Json {
    const entries = typeof json === "object" && json !== null ? Object.entries(json) : [];
    if (entries.length === 0 || random.chance(depth === 0 ? 0.05 : 0.15)) return this.#here(random, json, key);
    const entry = random.pick(entries);
    entry[1] = this.#somewhere(random, entry[1], Array.isArray(json) ? key : entry[0], depth + 1);
    return Array.isArray(json) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
  }

  #here(random: Random, json: Json, key: string): Json {
    const [anyKey, anyValue] = random.pick(this.#members);
    const isSmall = stringifyJson(json).length < 300;
    const times = isSmall ? random.pick(REPEATS) : 2;
    const alike = (): Json => random.pick(this.#byKey.get(key) ?? [anyValue]);
    if (random.chance(0.2)) return alike();
    if (random.chance(0.25) || json === null || typeof json === "boolean") {
      return random.pick<() => Json>([
        () => random.pick(ODD_VALUES),
        () => random.pick(ODD_TEXTS),
        () => random.pick(ODD_NUMBERS),
        () => anyValue,
        () => [json, alike()],
        () => Array(times).fill(json),
        () => Array.from({ length: Math.min(times, 330) }).reduce<Json>((inner) => ({ [key]: inner }), json),
      ])();
    }
    if (typeof json === "string") return random.chance(0.4) ? random.pick(ODD_TEXTS) : mutateText(random, json);
    if (typeof json !== "object") return random.pick(ODD_NUMBERS);
    if (Array.isArray(json)) return random.chance(0.3) ? json.slice(1) : [...json, alike()];
    const entries = Object.entries(json);
    const [name, value] = entries.splice(random.int(0, entries.length), 1).at(0) ?? [anyKey, anyValue];
    const cousin = alike();
    const added = random.pick<[string, Json][]>([
      [],
      [[random.pick(ODD_TEXTS), value]],
      [[anyKey, value]],
      [
        [name, value],
        [anyKey, anyValue],
      ],
      [[name, value], ...(isObject(cousin) ? Object.entries(cousin) : [])],
    ]);
    return Object.fromEntries([...entries, ...added]);
  }
}
