import type { ErrorData } from "../base/errors.js";
import type { StoredDocument } from "./segment/segment.js";

export interface WriteConditions {
  readonly ifSeqNo?: number;
  readonly ifPrimaryTerm?: number;
  readonly version?: number;
  readonly versionType?: "external" | "external_gte";
}

/** A write as a client asks for it, before the primary has given it a sequence number. */
export interface WriteRequest {
  readonly kind: "index" | "create" | "update" | "delete";
  readonly id: string;
  /** The coordinator made the id up, so no document can have it. */
  readonly generatedId: boolean;
  readonly routing: string | undefined;
  /** The document; for an update, its whole request body (`doc`, `upsert`...); empty for a delete. */
  readonly body: Uint8Array;
  readonly conditions: WriteConditions | undefined;
  /** An update whose response shows the resulting source. */
  readonly returnSource: boolean;
  /** An update whose document is larger than this fails before it is applied, and says how large it is. */
  readonly returnableBytes?: number;
  /** By a field's path, the dynamic template that maps it if it is new. */
  readonly dynamicTemplates?: ReadonlyMap<string, string>;
}

/** As a function, they are made only when their turn comes: a waiting batch costs the collector less as bytes. */
export type WriteRequests = readonly WriteRequest[] | (() => readonly WriteRequest[]);

/** Names a batch of writes across its retries, so that it is applied once. */
export interface RequestId {
  /** The process that sends it. */
  readonly session: string;
  /** Rises within a session, and is never below the sender's time in microseconds. */
  readonly number: number;
  /** The session will send no lower number to this shard again. */
  readonly settledBelow: number;
  /** How many earlier attempts may have arrived. It is not logged. */
  readonly retries?: number;
}

/** A batch on its way through the primary. */
export interface RunningBatch {
  readonly id: RequestId | undefined;
  readonly requests: readonly WriteRequest[];
  /** Of the requests so far. */
  readonly results: WriteResult[];
  /** How many of the results the log accounts for. */
  loggedCount: number;
  /** Of the sources that its updates return. */
  returnedBytes?: number;
}

export interface WriteSuccess {
  readonly result: "created" | "updated" | "deleted" | "not_found" | "noop";
  readonly version: number;
  readonly seqNo: number;
  readonly primaryTerm: number;
  readonly source?: Uint8Array;
}

export type WriteResult = WriteSuccess | { readonly result: "failed"; readonly error: ErrorData };

/** When a write is answered: once it is durable, or once searches see it too, by a refresh of its own or the next. */
export type RefreshPolicy = "false" | "true" | "wait_for";

export interface ForceMergeOptions {
  /** With neither option, the shard is tidied as it would be after a while without writes. */
  readonly maxSegments?: number;
  readonly onlyExpungeDeletes?: boolean;
  /** Whether to commit the result. The default is true. */
  readonly flush?: boolean;
}

/** A write once the primary has numbered it. It is what the translog holds, and applying it cannot conflict. */
export type Operation = IndexOperation | DeleteOperation;

interface Logged {
  /** Whether a live document had this id. If not, whoever applies the operation again need not look for one. */
  readonly replaces: boolean;
  /** As JSON, the results of the requests just before it in its batch that changed nothing. */
  skipped?: string;
}

export interface IndexOperation extends StoredDocument, Logged {
  readonly kind: "index";
}

export interface DeleteOperation extends Logged {
  readonly kind: "delete";
  readonly id: string;
  readonly version: number;
  readonly seqNo: number;
  readonly primaryTerm: number;
}
