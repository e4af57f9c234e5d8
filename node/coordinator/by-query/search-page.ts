/** Reads a search response without parsing its sources, so that they keep their bytes. */
import { parseJson, type JsonObject } from "../../base/json.js";
import {
  asBuffer,
  OPEN_BRACE,
  OPEN_BRACKET,
  skipSeparator,
  skipSpace,
  skipValue,
  stringAt,
} from "../../mapping/source/json-bytes.js";
import { Members } from "../../mapping/source/json-members.js";

export interface Hit {
  readonly index: string;
  readonly id: string;
  readonly routing: string | undefined;
  readonly version: bigint | undefined;
  readonly seqNo: number | undefined;
  readonly primaryTerm: number | undefined;
  /** A view of the response. */
  readonly source: Buffer | undefined;
}

export interface SearchPage {
  readonly scrollId: string | undefined;
  readonly total: number;
  readonly timedOut: boolean;
  /** Of shards. */
  readonly failures: readonly JsonObject[];
  readonly hits: readonly Hit[];
}

/** The values of an object, each as its bytes. Anything but an object has none. */
export function rawMembers(json: Uint8Array | undefined): Map<string, Buffer> {
  if (!json) return new Map();
  const bytes = asBuffer(json);
  const at = skipSpace(bytes, 0);
  const members = bytes[at] === OPEN_BRACE ? new Members(bytes, at).list : [];
  return new Map(
    members.map(({ keyAt, keyEnd, valueAt, end }) => [stringAt(bytes, keyAt, keyEnd), bytes.subarray(valueAt, end)]),
  );
}

/** The objects of an array, each as its bytes. */
export function rawObjects(array: Buffer | undefined): Buffer[] {
  if (array?.[0] !== OPEN_BRACKET) return [];
  const objects = [];
  for (let at = skipSpace(array, 1); array[at] === OPEN_BRACE;) {
    const end = skipValue(array, at);
    objects.push(array.subarray(at, end));
    at = skipSeparator(array, end);
  }
  return objects;
}

const textOf = (value: Buffer | undefined): string | undefined => value && stringAt(value, 0, value.length);
const numberOf = (value: Buffer | undefined): number | undefined => value && Number(value.toString());

/** One hit of a search, or one document of `_mget`. */
export function readHit(json: Buffer): Hit {
  const members = rawMembers(json);
  const version = members.get("_version")?.toString() ?? "";
  return {
    index: textOf(members.get("_index")) ?? "",
    id: textOf(members.get("_id")) ?? "",
    routing: textOf(members.get("_routing")),
    version: /^\d{1,19}$/.test(version) ? BigInt(version) : undefined,
    seqNo: numberOf(members.get("_seq_no")),
    primaryTerm: numberOf(members.get("_primary_term")),
    source: members.get("_source"),
  };
}

/** The response must be well-formed JSON. */
export function readSearchPage(response: Uint8Array): SearchPage {
  const top = rawMembers(response);
  const hits = rawMembers(top.get("hits"));
  const total = hits.get("total");
  return {
    scrollId: textOf(top.get("_scroll_id")),
    total: numberOf(rawMembers(total).get("value") ?? total) ?? 0,
    timedOut: top.get("timed_out")?.toString() === "true",
    failures: rawObjects(rawMembers(top.get("_shards")).get("failures")).map((each) => parseJson(each) as JsonObject),
    hits: rawObjects(hits.get("hits")).map(readHit),
  };
}
