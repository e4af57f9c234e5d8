/** Works out valid bodies for a kind that has no sample, from the keys that its parser asks for. */
import { TrawlError } from "../../../node/base/errors.js";
import { JsonFields } from "../../../node/base/json-fields.js";
import type { Json, JsonObject } from "../../../node/base/json.js";
import type { Random } from "../../support/random.js";

/** Stands for a field's name, which is chosen later. */
export const FIELD = "FIELD";

const ATTEMPTS = 120;
const query = { term: { tag: "t1" } };
const VALUES: readonly Json[] = [
  ...[1, 2, 0.5, true, "1", "2km", "1d", FIELD, [FIELD], [1, 2], "1,2", { lat: 1, lon: 2 }],
  ...[query, [query], { field: FIELD }, [{ field: "tag" }, { field: "count" }], [{ from: 1, to: 5 }]],
];
const BY_KEY: readonly [RegExp, readonly Json[]][] = [
  [/^field$/, [FIELD]],
  [/script/, ["1", "true", "doc['count'].size()", "params.a"]],
  [/^buckets_path$/, ["m", "h>m", "_count", { a: "m" }]],
];

/** The keys of `body` that `parse` asked for, in order, and whether it accepted them. */
function attempt(body: JsonObject, parse: () => unknown): { asked: string[]; isAccepted: boolean } {
  const asked: string[] = [];
  const { any } = JsonFields.prototype;
  JsonFields.prototype.any = function (key) {
    if (this.source === body) asked.push(key);
    return any.call(this, key);
  };
  try {
    parse();
    return { asked, isAccepted: true };
  } catch (error) {
    if (!(error instanceof TrawlError)) throw error;
    return { asked, isAccepted: false };
  } finally {
    JsonFields.prototype.any = any;
  }
}

/** Fills in what `parse` misses until it is content, and then adds options one by one. Returns the first and the fullest body. */
export function discover(random: Random, parse: (body: JsonObject) => unknown): JsonObject[] {
  const valueFor = (key: string): Json => random.pick(BY_KEY.find(([pattern]) => pattern.test(key))?.[1] ?? VALUES);
  const accepted: JsonObject[] = [];
  let options: string[] = [];
  let body: JsonObject = {};
  for (let i = 0; i < ATTEMPTS; i++) {
    const { asked, isAccepted } = attempt(body, () => parse(body));
    if (isAccepted) accepted.push(body);
    if (isAccepted) options = asked.filter((key) => !(key in body));
    const keys = accepted.length > 0 ? options : random.chance(0.7) ? asked.slice(-1) : asked;
    if (keys.length === 0) break;
    const key = random.pick(keys);
    // A wrong guess at an option would otherwise stay for good.
    const kept = Object.entries(body).filter(() => random.chance(0.95));
    body = { ...(accepted.at(-1) ?? Object.fromEntries(kept)), [key]: valueFor(key) };
  }
  return accepted.filter((_, i) => i === 0 || i === accepted.length - 1);
}
