/**
 * Scroll and point-in-time ids, version 1: the base64url of the JSON array
 *
 *   [version, kind, ticket, total, maxScore, ...[position, indexName, shard, nodeId]]
 *
 * An id says where its snapshots are, so any node can coordinate the next request.
 */
import { illegalArgument } from "../../base/errors.js";
import { isArray, parseJson, type Json } from "../../base/json.js";
import type { HoldKind } from "../../shards/search/search-actions.js";
import type { Target } from "./targets.js";

const VERSION = 1;

export interface HeldContext {
  /** Leads its owner to the hold: see `hold-ticket.ts`. */
  readonly ticket: string;
  readonly targets: readonly Target[];
  /** Those of a scroll's first page, which every page repeats. */
  readonly total: number;
  readonly maxScore: number;
}

export function encodeContextId(kind: HoldKind, { ticket, targets, total, maxScore }: HeldContext): string {
  const shards = targets.map(({ position, indexName, shard, holder }) => [position, indexName, shard, holder]);
  return Buffer.from(JSON.stringify([VERSION, kind, ticket, total, maxScore, ...shards])).toString("base64url");
}

export function decodeContextId(kind: HoldKind, id: string): HeldContext {
  const malformed = (): never => {
    throw illegalArgument(kind === "scroll" ? "Cannot parse scroll id" : "Cannot parse point in time id");
  };
  const list = (json: Json): readonly Json[] => (isArray(json) ? json : malformed());
  const text = (json: Json): string => (typeof json === "string" ? json : malformed());
  const number = (json: Json): number => (typeof json === "number" ? json : malformed());

  const [version, idKind, ticket, total, maxScore, ...shards] = list(readJson(id));
  if (version !== VERSION || idKind !== kind) malformed();
  const targets = shards.map(list).map(([position, indexName, shard, nodeId]) => ({
    position: number(position),
    indexName: text(indexName),
    shard: number(shard),
    holder: text(nodeId),
  }));
  return { ticket: text(ticket), targets, total: number(total), maxScore: number(maxScore ?? NaN) };
}

function readJson(id: string): Json {
  try {
    return parseJson(Buffer.from(id, "base64url"));
  } catch {
    return null;
  }
}
