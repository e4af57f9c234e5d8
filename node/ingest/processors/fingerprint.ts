import { createHash, type Hash } from "node:crypto";
import { illegalArgument } from "../../base/errors.js";
import { scanned } from "../../script/meter.js";
import { JavaCollection, JavaMap, Real, toText, within, type Value } from "../../script/values.js";
import type { Options, Processor } from "../options.js";

const DELIMITER = Buffer.of(0);

/** Numbers are little-endian, as Elasticsearch hashes them. */
function bytesOf(value: Value): Buffer {
  const bytes = Buffer.alloc(8);
  if (value === null) return bytes.subarray(0, 0);
  if (typeof value === "boolean") return Buffer.of(value ? 1 : 2);
  if (typeof value === "number") return bytes.subarray(0, bytes.writeInt32LE(value));
  if (typeof value === "bigint") return bytes.subarray(0, bytes.writeBigInt64LE(value));
  if (!(value instanceof Real)) return Buffer.from(scanned(toText(value)));
  return bytes.subarray(
    0,
    value.className === "Float" ? bytes.writeFloatLE(value.value) : bytes.writeDoubleLE(value.value),
  );
}

function feed(hash: Hash, value: Value): void {
  if (value instanceof JavaCollection) within(value.size, () => value.values().forEach((item) => feed(hash, item)));
  else if (value instanceof JavaMap) {
    const entries = value.entries().sort(([a], [b]) => (toText(a) < toText(b) ? -1 : 1));
    within(value.size, () => entries.flat().forEach((item) => feed(hash, item)));
  } else hash.update(DELIMITER).update(bytesOf(value));
}

export function fingerprint(options: Options): Processor {
  const fields = (options.strings("fields") ?? options.missing("fields")).toSorted();
  if (fields.length === 0) throw options.fail("fields", "must specify at least one field");
  const target = options.string("target_field") ?? "fingerprint";
  const salt = options.string("salt") ?? "";
  const method = options.choice("method", ["MD5", "SHA-1", "SHA-256", "SHA-512"]) ?? "SHA-1";
  const ignoreMissing = options.boolean("ignore_missing");
  return (document) => {
    const values = fields.flatMap((field) => {
      const value = document.find(field) ?? null;
      if (value === null && !ignoreMissing)
        throw illegalArgument(`missing field [${field}] when calculating fingerprint`);
      return value === null ? [] : [value];
    });
    if (values.length === 0) return;
    const hash = createHash(method.replace("-", "")).update(salt);
    for (const value of values) feed(hash, value);
    document.set(target, hash.digest("base64"));
  };
}
