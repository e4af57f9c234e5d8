import { createHash, randomUUID } from "node:crypto";
import { asInt, asLong, asString, illegal } from "../casts.js";
import { made, meter } from "../meter.js";
import { double, float, type Value } from "../values.js";
import { javaClass } from "./java-class.js";
import { enumConstants, Named } from "./objects.js";
import { asBytes, bytesOf } from "./strings.js";

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

function uuid(text: string): Value {
  meter.spend(50);
  if (!UUID.test(text)) throw illegal(`Invalid UUID string: ${text}`);
  return new Named("UUID", made(text.toLowerCase()));
}

/** Version 3. */
function nameUuid(name: Value): Value {
  const bytes = createHash("md5").update(asBytes(name)).digest();
  bytes[6] = (bytes[6] & 0x0f) | 0x30;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return uuid(bytes.toString("hex").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"));
}

function encode({ name }: Named, bytes: Value): string {
  const text = made(asBytes(bytes).toString("base64"));
  return name === "url" ? text.replaceAll("+", "-").replaceAll("/", "_") : text;
}

function decode({ name }: Named, value: Value): Value {
  const text = typeof value === "string" ? asString(value) : asBytes(value).toString("latin1");
  if (!(name === "url" ? /^[\w-]*={0,2}$/ : /^[A-Za-z\d+/]*={0,2}$/).test(text))
    throw illegal("Illegal base64 character");
  return bytesOf(Buffer.from(text, "base64"));
}

/** Java's generator, so that a seed gives the same numbers. */
class Random extends Named {
  #state: bigint;

  constructor(seed: bigint) {
    super("Random", "Random");
    this.#state = seed ^ 0x5deece66dn;
  }

  next(bits: number): number {
    meter.spend(10);
    this.#state = BigInt.asUintN(48, this.#state * 0x5deece66dn + 0xbn);
    return Number(this.#state >> BigInt(48 - bits));
  }

  below(bound: number): number {
    if (bound <= 0) throw illegal("bound must be positive");
    for (;;) {
      const bits = this.next(31);
      if ((bound & -bound) === bound) return Math.floor((bound * bits) / 2 ** 31);
      if (bits - (bits % bound) + bound <= 2 ** 31) return bits % bound;
    }
  }
}

const LOCALES = enumConstants("Locale", "ROOT ENGLISH US UK");

export const UTILITY_CLASSES = [
  javaClass({
    name: "UUID",
    statics: {
      randomUUID: () => uuid(randomUUID()),
      fromString: (text) => uuid(asString(text)),
      nameUUIDFromBytes: nameUuid,
    },
  }),
  javaClass({
    name: "Base64",
    statics: {
      getEncoder: () => new Named("Base64.Encoder", "basic"),
      getUrlEncoder: () => new Named("Base64.Encoder", "url"),
      getDecoder: () => new Named("Base64.Decoder", "basic"),
      getUrlDecoder: () => new Named("Base64.Decoder", "url"),
    },
  }),
  javaClass<Named>({ name: "Base64.Encoder", methods: { encodeToString: encode } }),
  javaClass<Named>({ name: "Base64.Decoder", methods: { decode } }),
  javaClass({ name: "Locale", constants: LOCALES, statics: { getDefault: () => LOCALES.ROOT } }),
  javaClass({ name: "StandardCharsets", constants: enumConstants("Charset", "UTF_8") }),
  javaClass<Random>({
    name: "Random",
    statics: {
      new: [() => new Random(BigInt(Math.floor(Math.random() * 2 ** 48))), (seed) => new Random(asLong(seed))],
    },
    methods: {
      nextInt: [(self) => self.next(32) | 0, (self, bound) => self.below(asInt(bound))],
      nextLong: (self) => BigInt.asIntN(64, (BigInt(self.next(32)) << 32n) + BigInt(self.next(32) | 0)),
      nextBoolean: (self) => self.next(1) === 1,
      nextFloat: (self) => float(self.next(24) / 2 ** 24),
      nextDouble: (self) => double((self.next(26) * 2 ** 27 + self.next(27)) / 2 ** 53),
    },
  }),
];
