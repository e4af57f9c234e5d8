/**
 * What a follower asks of its leader's HTTP endpoint, version 1. The version is in the path, and also stands for the
 * formats of the segments and the log that are sent.
 *
 *   GET  indices                       { indices: Listed[] }
 *   GET  indices/NAME                  LeaderIndex
 *   POST indices/NAME/shards/NUMBER    ShardAsk → length:u32 json[length] bytes     the JSON is a ShardAnswer
 *   POST indices/NAME/forget           { uuid }
 */
import { illegalArgument, TrawlError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isArray, parseJson, stringifyJson, type Json, type JsonObject } from "../../base/json.js";
import type { Settings } from "../../base/settings.js";
import type { FollowerLease, StateStamp } from "../../cluster/following.js";
import { applyUpdate, flattenSettings } from "../../cluster/settings/flat-settings.js";
import { isCommit } from "../../engine/commit-shape.js";
import type { CommitPoint } from "../../engine/commit.js";
import type { LeaderAnswer, LeaderRead } from "../../shards/following/following-actions.js";

export const LEADER_PATH = "/_ccr/leader/v1/indices";
export const ANSWER_TYPE = "application/vnd.trawl.follow.v1";
/** The leader has an index of that name, but not the one that was followed. */
export const LEADER_REPLACED = "leader_replaced_exception";
const MAX_WAIT_MILLIS = 10_000;

export interface Listed {
  readonly name: string;
  readonly uuid: string;
  readonly stream?: string;
}

export interface LeaderStream {
  readonly name: string;
  /** Oldest first. */
  readonly indices: readonly string[];
  readonly generation: number;
  readonly hidden?: boolean;
  readonly allowCustomRouting?: boolean;
  readonly meta?: JsonObject;
}

export interface LeaderIndex {
  readonly name: string;
  readonly uuid: string;
  readonly clusterUuid: string;
  readonly routingShards: number;
  readonly settings: Settings;
  readonly mapping: JsonObject;
  readonly aliases: JsonObject;
  readonly rolledOverAt?: number;
  readonly stream?: LeaderStream;
  /** Changes with anything that a follower carries over. */
  readonly digest: string;
  readonly seenAt: StateStamp;
}

export interface ShardAsk {
  readonly leaderUuid: string;
  readonly follower: Omit<FollowerLease, "renewedAt">;
  readonly read: LeaderRead;
  /** How long to wait for changes, unless the index's digest is no longer this one. */
  readonly waitMillis: number;
  readonly digest: string;
}

export interface ShardAnswer extends LeaderAnswer {
  /** Of metadata that is no older than the operations. */
  readonly digest: string;
  readonly seenAt: StateStamp;
  /** `index.lifecycle.indexing_complete` was set before the shard was read. */
  readonly isComplete: boolean;
}

function unreadable(reason: string): TrawlError {
  return new TrawlError(502, "remote_transport_exception", `the answer is not that of a Trawl leader: ${reason}`);
}

function text(fields: JsonFields, key: string): string {
  return fields.string(key) ?? fields.missing(key);
}

function integer(fields: JsonFields, key: string, least = 0): number {
  const value = fields.integer(key) ?? fields.missing(key);
  if (!Number.isSafeInteger(value) || value < least) throw fields.fail(`[${key}] must be at least [${least}]`);
  return value;
}

function pair(value: Json | undefined): [number, number] {
  if (isArray(value) && value.length === 2 && value.every(Number.isSafeInteger)) return [...value] as [number, number];
  throw unreadable("expected a pair of integers");
}

function readRead(fields: JsonFields): LeaderRead {
  const kind = fields.choice("kind", ["changes", "commit", "file"]) ?? fields.missing("kind");
  if (kind === "commit") return { kind };
  if (kind === "file") return { kind, file: text(fields, "file"), offset: integer(fields, "offset") };
  return {
    kind,
    seqNo: integer(fields, "seqNo", -1),
    term: integer(fields, "term"),
    schema: integer(fields, "schema", -1),
  };
}

export function readShardAsk(json: Json | undefined): ShardAsk {
  const fields = new JsonFields(json, "shard_request");
  const follower = new JsonFields(fields.any("follower"), "follower");
  const [uuid, cluster, index] = ["uuid", "cluster", "index"].map((key) => text(follower, key));
  if (uuid.length + cluster.length + index.length > 1024) throw illegalArgument("the follower's names are too long");
  return {
    leaderUuid: text(fields, "leaderUuid"),
    follower: { uuid, cluster, index },
    read: readRead(new JsonFields(fields.any("read"), "read")),
    waitMillis: Math.min(integer(fields, "waitMillis"), MAX_WAIT_MILLIS),
    digest: text(fields, "digest"),
  };
}

export function writeShardAnswer({ bytes, ...head }: ShardAnswer): Uint8Array[] {
  const json = Buffer.from(`....${stringifyJson(head as unknown as Json)}`);
  json.writeUInt32LE(json.length - 4);
  return [json, bytes];
}

export function readShardAnswer(body: Buffer): ShardAnswer {
  const end = body.length < 4 ? Infinity : 4 + body.readUInt32LE();
  if (end > body.length) throw unreadable("it is cut off");
  const fields = new JsonFields(parseJson(body.subarray(4, end)), "answer", unreadable);
  const point = fields.object("point");
  if (point && !isCommit({ ...point, globalCheckpoint: -1, logs: [] })) throw unreadable("a malformed commit");
  return {
    globalCheckpoint: integer(fields, "globalCheckpoint", -1),
    maxSeqNo: integer(fields, "maxSeqNo", -1),
    terms: (fields.list("terms") ?? []).map(pair),
    point: point as unknown as CommitPoint | undefined,
    checksum: fields.integer("checksum"),
    bytes: body.subarray(end),
    digest: text(fields, "digest"),
    seenAt: pair(fields.any("seenAt")),
    isComplete: fields.boolean("isComplete") ?? false,
  };
}

function readStream(fields: JsonFields): LeaderStream {
  return {
    name: text(fields, "name"),
    indices: fields.strings("indices") ?? [],
    generation: integer(fields, "generation"),
    hidden: fields.boolean("hidden"),
    allowCustomRouting: fields.boolean("allowCustomRouting"),
    meta: fields.object("meta"),
  };
}

export function readLeaderIndex(json: Json): LeaderIndex {
  const fields = new JsonFields(json, "index", unreadable);
  const stream = fields.object("stream");
  return {
    name: text(fields, "name"),
    uuid: text(fields, "uuid"),
    clusterUuid: text(fields, "clusterUuid"),
    routingShards: integer(fields, "routingShards", 1),
    settings: applyUpdate({}, flattenSettings(fields.object("settings") ?? fields.missing("settings"))),
    mapping: fields.object("mapping") ?? fields.missing("mapping"),
    aliases: fields.object("aliases") ?? {},
    rolledOverAt: fields.integer("rolledOverAt"),
    stream: stream && readStream(new JsonFields(stream, "stream", unreadable)),
    digest: text(fields, "digest"),
    seenAt: pair(fields.any("seenAt")),
  };
}

export function readListing(json: Json): Listed[] {
  const listing = new JsonFields(json, "listing", unreadable);
  return (listing.list("indices") ?? listing.missing("indices")).map((entry) => {
    const fields = new JsonFields(entry, "index", unreadable);
    return { name: text(fields, "name"), uuid: text(fields, "uuid"), stream: fields.string("stream") };
  });
}
