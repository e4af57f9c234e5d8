import type { JsonObject } from "./json-value.js";

/** An error as plain data, to cross a thread or the network. */
export interface ErrorData {
  readonly status: number;
  readonly type: string;
  readonly reason: string;
  readonly details?: JsonObject;
  readonly cause?: ErrorData;
  readonly stack?: string;
}

/** A failure that a client may see. `type` is Elasticsearch's name for it; `details` are further keys of its JSON. */
export class TrawlError extends Error {
  override readonly cause?: TrawlError;

  constructor(
    readonly status: number,
    readonly type: string,
    reason: string,
    readonly details: JsonObject = {},
    cause?: TrawlError,
  ) {
    super(reason);
    this.cause = cause;
  }

  /** Anything else that was thrown is a fault of ours, so it becomes a 500. */
  static from(thrown: unknown): TrawlError {
    if (thrown instanceof TrawlError) return thrown;
    const { message, stack } = Object(thrown) as Partial<Error>;
    const error = new TrawlError(500, "exception", message ?? String(thrown));
    error.stack = stack;
    return error;
  }

  static fromData({ status, type, reason, details, cause, stack }: ErrorData): TrawlError {
    const error = new TrawlError(status, type, reason, details, cause && TrawlError.fromData(cause));
    error.stack = stack;
    return error;
  }

  toData(): ErrorData {
    const { status, type, message: reason, details } = this;
    return {
      status,
      type,
      reason,
      details,
      cause: this.cause?.toData(),
      stack: status >= 500 ? this.stack : undefined,
    };
  }

  /** The `error` of a bulk item or a shard failure. */
  toJson(): JsonObject {
    return { type: this.type, reason: this.message, ...this.details, caused_by: this.cause?.toJson() };
  }

  /** What a response lists under `root_cause`. */
  rootCauses(): JsonObject[] {
    return [{ type: this.type, reason: this.message, ...this.details }];
  }

  /** The whole body of an error response. */
  toResponse(): JsonObject {
    return { error: { root_cause: this.rootCauses(), ...this.toJson() }, status: this.status };
  }
}

const QUOTED_CHARS = 1024;

/** The start of a value that an error quotes. */
export function quoted(text: string): string {
  return text.length > QUOTED_CHARS ? `${text.slice(0, QUOTED_CHARS)}...` : text;
}

export function illegalArgument(reason: string, cause?: TrawlError): TrawlError {
  return new TrawlError(400, "illegal_argument_exception", reason, {}, cause);
}

export function parsingError(reason: string, cause?: TrawlError): TrawlError {
  return new TrawlError(400, "parsing_exception", reason, {}, cause);
}

export function illegalState(reason: string): TrawlError {
  return new TrawlError(400, "illegal_state_exception", reason);
}

export function parseError(reason: string): TrawlError {
  return new TrawlError(400, "parse_exception", reason);
}

export function contentError(reason: string): TrawlError {
  return new TrawlError(400, "x_content_parse_exception", reason);
}

export function resourceNotFound(reason: string): TrawlError {
  return new TrawlError(404, "resource_not_found_exception", reason);
}

export function validationError(...problems: string[]): TrawlError {
  const list = problems.map((problem, i) => `${i + 1}: ${problem};`).join("");
  return new TrawlError(400, "action_request_validation_exception", `Validation Failed: ${list}`);
}

export function indexNotFound(index: string): TrawlError {
  const details = { "resource.type": "index_or_alias", "resource.id": index, index_uuid: "_na_", index };
  return new TrawlError(404, "index_not_found_exception", `no such index [${index}]`, details);
}

export function corruption(path: string, problem: string): TrawlError {
  return new TrawlError(500, "corrupt_index_exception", `${problem} in [${path}]`);
}

export function isDamage(error: unknown): error is TrawlError {
  return error instanceof TrawlError && error.type === "corrupt_index_exception";
}

/** Runs a decoder of stored bytes, for which any failure means that they are damaged. */
export function decoding<Result>(path: string, decode: () => Result): Result {
  try {
    return decode();
  } catch (error) {
    throw isDamage(error) ? error : corruption(path, `contents that cannot be decoded (${(error as Error).message})`);
  }
}

export function diskFull(path: string): TrawlError {
  return new TrawlError(429, "disk_full_exception", `no space is left on the disk for [${path}]`);
}

export function isDiskFull(error: unknown): error is TrawlError {
  return error instanceof TrawlError && error.type === "disk_full_exception";
}
