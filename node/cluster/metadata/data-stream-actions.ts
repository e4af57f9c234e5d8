import { onceOnlyAction, type CreateIndexRequest } from "../master-actions.js";

export interface StreamChange {
  readonly kind: "add_backing_index" | "remove_backing_index";
  readonly stream: string;
  readonly index: string;
}

export interface RolloverRequest {
  /** An alias or a data stream. */
  readonly name: string;
  /** The write index that the conditions were checked on. If it has changed since, the answer is a 409. */
  readonly sourceUuid: string;
  readonly index: CreateIndexRequest;
  /** A stream's next generation. */
  readonly generation?: number;
}

export const createDataStream = onceOnlyAction<{ readonly name: string }>("create-data-stream");
export const deleteDataStreams = onceOnlyAction<readonly string[]>("delete-data-streams");
export const modifyDataStreams = onceOnlyAction<readonly StreamChange[]>("modify-data-streams");
export const migrateToDataStream = onceOnlyAction<{ readonly name: string }>("migrate-to-data-stream");
export const rollOver = onceOnlyAction<RolloverRequest>("rollover");
