/** The two steps of a batch that take time in proportion to its size. They run on a search worker. */
import { defineAction } from "../../base/action.js";
import type { JsonObject } from "../../base/json.js";
import type { Treatment } from "./job.js";
import type { SearchPage } from "./search-page.js";

export interface BatchRequest {
  readonly flag: number;
  readonly page: Uint8Array;
  /** Another cluster's answer is checked before it is read. */
  readonly isRemote: boolean;
  readonly treatment: Treatment;
  /** Which of the page's hits to take. */
  readonly from: number;
  readonly limit: number;
  readonly now: number;
}

export interface Batch extends Pick<SearchPage, "total" | "timedOut" | "failures"> {
  /** How many hits were taken, and how many are left on the page. */
  readonly taken: number;
  readonly left: number;
  /** The body of a bulk. Hits that a script passed over have no item in it. */
  readonly body: Uint8Array;
  /** Where each item starts, and then where the last ends. */
  readonly offsets: readonly number[];
}

export interface ItemFailure {
  /** Its place in the bulk. */
  readonly item: number;
  readonly index: string;
  readonly id: string | null;
  readonly status: number;
  readonly cause: JsonObject;
}

export interface BulkSummary {
  created: number;
  updated: number;
  deleted: number;
  /** Those that a pipeline dropped. */
  noops: number;
  readonly indices: Set<string>;
  readonly failures: ItemFailure[];
}

export const planBatchTask = defineAction<BatchRequest, Batch>("by-query/plan");
export const summarizeBulkTask = defineAction<Uint8Array, BulkSummary>("by-query/summarize");
