import { TrawlError } from "../errors.js";

export const REJECTED_EXECUTION = "es_rejected_execution_exception";

/** A request was refused whole, before any of it was done, and may be sent again. */
export class Overloaded extends TrawlError {
  constructor(
    reason: string,
    readonly retryAfterSeconds = 1,
  ) {
    super(429, REJECTED_EXECUTION, `rejected execution: ${reason}`);
  }
}
