import { compileScript, type ScriptContext } from "../../../script/compile-script.js";
import { bounded, toNumber } from "../../../script/json-values.js";
import type { Script } from "../../../script/script.js";
import { double, JavaCollection, toText, type Value } from "../../../script/values.js";
import { ScriptDocument } from "../../scripts/script-document.js";
import type { ShardJob } from "../shard-job.js";
import { documentValues } from "./document-values.js";
import {
  canonicalInteger,
  compareKeys,
  holdsTerms,
  keyJson,
  parseKey,
  type BucketKey,
  type KeyFormat,
} from "./key-format.js";
import type { DocumentValues, FieldValues } from "./value-source.js";

const CONTEXT: ScriptContext = { name: "aggs", variables: ["doc", "_score", "_value"] };
const MAX_LONG = 2 ** 63 - 1024;

/** What a script gives for a document or, if there is a `field`, for each of its values. */
export function scriptValues(
  job: ShardJob,
  script: Script,
  format: KeyFormat,
  field: FieldValues | undefined,
): DocumentValues {
  const compiled = compileScript(script, CONTEXT, (bytes) => job.budget.expect(bytes));
  const document = new ScriptDocument(job.context.reader);
  const inputsOf = field && documentValues(job, { ...field, missing: undefined });
  const asKey = keyMaker(format);
  return (address, score) => {
    document.moveTo(address.segment, address.doc);
    const keys: BucketKey[] = [];
    for (const input of inputsOf?.(address, score) ?? [undefined]) {
      const result = compiled.run([
        document,
        double(score),
        input === undefined ? null : asValue(field!.format, input),
      ]);
      const items = result instanceof JavaCollection ? bounded(() => result.values()) : [result];
      for (const item of items) if (item !== null) keys.push(asKey(item));
      if (keys.length > 1) job.budget.expect(64 * keys.length);
    }
    return keys.length > 1 ? keys.sort(compareKeys) : keys;
  };
}

/** As in Elasticsearch, a number arrives as a double. A date stays a long, which no arithmetic rounds. */
function asValue(format: KeyFormat, key: BucketKey): Value {
  if (typeof key === "string") return keyJson(format, key) as string;
  return format.family === "date" ? BigInt(key) : double(Number(key));
}

function keyMaker(format: KeyFormat): (value: Value) => BucketKey {
  if (holdsTerms(format))
    return (value) => parseKey(format, typeof value === "string" ? value : bounded(() => toText(value)), 0);
  if (format.family === "float") return toNumber;
  return (value) => {
    if (typeof value === "bigint") return format.family === "integer" ? canonicalInteger(value) : Number(value);
    const whole = Math.max(-MAX_LONG, Math.min(MAX_LONG, Math.trunc(toNumber(value)) || 0));
    return format.family === "integer" ? canonicalInteger(whole) : whole;
  };
}
