import type { ErrorData } from "../base/errors.js";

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
}

export interface WriteSuccess {
  readonly result: "created" | "updated" | "deleted" | "not_found" | "noop";
  readonly version: number;
  readonly seqNo: number;
  readonly primaryTerm: number;
  readonly source?: Uint8Array;
}

export type WriteResult = WriteSuccess | { readonly result: "failed"; readonly error: ErrorData };
