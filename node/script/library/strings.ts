import { createHash } from "node:crypto";
import { as, asFunction, asInt, asString, compare, itemsOf } from "../casts.js";
import { allocateItems, made, meter, Thrown } from "../meter.js";
import { Char, JavaList, JavaObject, joinTexts, toText, type Value } from "../values.js";
import { formatString } from "./format-string.js";
import { javaClass } from "./java-class.js";
import { JavaPattern } from "./regex.js";

class StringBuilder extends JavaObject {
  readonly className = "StringBuilder";

  constructor(public content: string) {
    super();
  }

  splice(start: number, end: number, inserted: string): this {
    const { content } = this;
    this.content = made(
      slice(content, 0, start) + inserted + slice(content, Math.min(end, content.length), content.length),
    );
    return this;
  }

  override text(): string {
    return this.content;
  }
}

class StringJoiner extends JavaObject {
  readonly className = "StringJoiner";
  readonly parts: string[] = [];

  constructor(private readonly punctuation: readonly string[]) {
    super();
  }

  override text(): string {
    const [separator, prefix = "", suffix = ""] = this.punctuation;
    meter.spend(this.parts.length);
    return made(prefix + joinTexts(this.parts, separator) + suffix);
  }
}

function slice(text: string, start: number, end: number): string {
  if (start >= 0 && start <= end && end <= text.length) return made(text.slice(start, end));
  throw new Thrown("StringIndexOutOfBoundsException", `begin ${start}, end ${end}, length ${text.length}`);
}

function codeAt(text: string, index: Value): number {
  const code = text.charCodeAt(asInt(index));
  if (!Number.isNaN(code)) return code;
  throw new Thrown("StringIndexOutOfBoundsException", `Index ${asInt(index)} out of bounds for length ${text.length}`);
}

/** A search can compare every character of the one with every character of the other. */
function sought(text: string, value: Value): string {
  const part = value instanceof Char ? value.text() : asString(value);
  meter.spend((text.length * part.length) / 256);
  return part;
}

function splitOn(text: string, token: Value, limit: number): string[] {
  const separator = sought(text, token);
  if (separator === "" || limit === 1) return [text];
  const parts: string[] = [];
  let start = 0;
  for (
    let at;
    parts.length !== limit - 1 && (at = text.indexOf(separator, start)) >= 0;
    start = at + separator.length
  ) {
    parts.push(made(text.slice(start, at)));
  }
  return [...parts, text.slice(start)];
}

function replace(text: string, target: Value, replacement: Value): string {
  const parts = sought(text, target) === "" ? ["", ...characters(text), ""] : splitOn(text, target, 0);
  return joinTexts(parts, sought("", replacement));
}

function characters(text: string): string[] {
  allocateItems(text.length);
  return text.split("");
}

function trim(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && text[start] <= " ") start++;
  while (start < end && text[end - 1] <= " ") end--;
  return text.slice(start, end);
}

const replacer = (most: number) => (self: Value, pattern: Value, replacement: Value) => {
  const matcher = as(JavaPattern, pattern).matcher(asString(self));
  return matcher.replace(most, () => asString(asFunction(replacement)(matcher)));
};
const digest = (algorithm: string) => (self: string) => (
  meter.spend(200),
  createHash(algorithm).update(self).digest("hex")
);
const cased = (change: (text: string) => string): ((self: string, locale: Value) => Value)[] => [
  (self) => made(change(self)),
  (self, locale) => (locale === null ? null : made(change(self))),
];
const substring = [
  (self: Value, start: Value) => slice(toText(self), asInt(start), toText(self).length),
  (self: Value, start: Value, end: Value) => slice(toText(self), asInt(start), asInt(end)),
];

export function bytesOf(bytes: Uint8Array): JavaList {
  allocateItems(bytes.length);
  return new JavaList([...new Int8Array(bytes)], "byte[]");
}

export function asBytes(value: Value): Buffer {
  return Buffer.from(itemsOf(value).map(asInt));
}

const BUILDER = javaClass<StringBuilder>({
  name: "StringBuilder",
  parents: ["CharSequence"],
  statics: {
    new: [
      () => new StringBuilder(""),
      (initial) => new StringBuilder(typeof initial === "number" ? "" : asString(initial)),
    ],
  },
  methods: {
    append: (self, value) => ((self.content += made(toText(value))), self),
    insert: (self, at, value) => self.splice(asInt(at), asInt(at), toText(value)),
    delete: (self, start, end) => self.splice(asInt(start), Math.max(asInt(start), asInt(end)), ""),
    deleteCharAt: (self, at) => (codeAt(self.content, at), self.splice(asInt(at), asInt(at) + 1, "")),
    replace: (self, start, end, text) => self.splice(asInt(start), Math.max(asInt(start), asInt(end)), asString(text)),
    setCharAt: (self, at, value) => void self.splice(asInt(at), asInt(at) + 1, sought("", value)),
    setLength(self, length) {
      meter.allocate(Math.max(0, asInt(length)));
      self.content = slice(self.content.padEnd(asInt(length), "\0"), 0, asInt(length));
    },
    reverse: (self) => (
      allocateItems(self.content.length),
      (self.content = [...self.content].reverse().join("")),
      self
    ),
  },
});

export const STRING_CLASSES = [
  javaClass<Value>({
    name: "CharSequence",
    methods: {
      length: (self) => toText(self).length,
      isEmpty: (self) => toText(self) === "",
      charAt: (self, index) => new Char(codeAt(typeof self === "string" ? self : asString(self), index)),
      substring,
      subSequence: substring[1],
      indexOf: [
        (self, part) => toText(self).indexOf(sought(toText(self), part)),
        (self, part, from) => toText(self).indexOf(sought(toText(self), part), asInt(from)),
      ],
      lastIndexOf: [
        (self, part) => toText(self).lastIndexOf(sought(toText(self), part)),
        (self, part, from) =>
          asInt(from) < 0 ? -1 : toText(self).lastIndexOf(sought(toText(self), part), asInt(from)),
      ],
      replaceAll: replacer(Infinity),
      replaceFirst: replacer(1),
    },
  }),
  javaClass<string>({
    name: "String",
    parents: ["CharSequence", "Comparable"],
    statics: {
      new: () => "",
      valueOf: (value: Value) => made(toText(value)),
      copyValueOf: (chars) => joinTexts(itemsOf(chars).map(toText), ""),
      join: (separator, items) => joinTexts(itemsOf(items).map(toText), asString(separator)),
      format: [
        (format, args) => formatString(asString(format), itemsOf(args)),
        (locale, format, args) => (as(JavaObject, locale), formatString(asString(format), itemsOf(args))),
      ],
    },
    methods: {
      codePointAt: (self, index) => (codeAt(self, index), self.codePointAt(asInt(index))),
      compareToIgnoreCase: (self, other) => compare(self.toLowerCase(), asString(other).toLowerCase()),
      concat: (self, other) => made(self + asString(other)),
      contains: (self, part) => self.includes(sought(self, part)),
      contentEquals: (self, other) => self === asString(other),
      equalsIgnoreCase: (self, other) => other !== null && self.toLowerCase() === asString(other).toLowerCase(),
      startsWith: [
        (self, part) => self.startsWith(asString(part)),
        (self, part, at) => asInt(at) >= 0 && self.startsWith(asString(part), asInt(at)),
      ],
      endsWith: (self, part) => self.endsWith(asString(part)),
      isBlank: (self) => self.trim() === "",
      replace,
      splitOnToken: [
        (self, token) => new JavaList(splitOn(self, token, 0), "String[]"),
        (self, token, limit) => new JavaList(splitOn(self, token, asInt(limit)), "String[]"),
      ],
      toCharArray: (self) =>
        new JavaList(
          characters(self).map((each) => new Char(each.charCodeAt(0))),
          "char[]",
        ),
      toLowerCase: cased((text) => text.toLowerCase()),
      toUpperCase: cased((text) => text.toUpperCase()),
      getBytes: [
        (self) => bytesOf(Buffer.from(self)),
        (self, charset) => (as(JavaObject, charset), bytesOf(Buffer.from(self))),
      ],
      trim,
      strip: (self) => self.trim(),
      encodeBase64: (self) => made(Buffer.from(self).toString("base64")),
      decodeBase64: (self) => made(Buffer.from(self, "base64").toString()),
      sha1: digest("sha1"),
      sha256: digest("sha256"),
      sha512: digest("sha512"),
    },
  }),
  BUILDER,
  javaClass<StringJoiner>({
    name: "StringJoiner",
    statics: {
      new: [
        (separator) => new StringJoiner([asString(separator)]),
        (a, b, c) => new StringJoiner([a, b, c].map(asString)),
      ],
    },
    methods: { add: (self, part) => (self.parts.push(made(toText(part))), self), length: (self) => self.text().length },
  }),
];
