import type { IncomingMessage } from "node:http";
import { TrawlError } from "../base/errors.js";

export const NO_BODY = Buffer.alloc(0);

const JSON_TYPE = /^application\/(vnd\.(elasticsearch|opensearch)\+)?(json|x-ndjson) *(;|$)/i;

/** Refusing form and plain-text bodies also keeps web pages from writing to a node on their reader's machine. */
export function checkMediaType(type: string | undefined): void {
  if (type === "application/json" || JSON_TYPE.test(type ?? "")) return;
  const problem = type === undefined ? "is missing" : `[${type}] is not supported`;
  const reason = `Content-Type header ${problem}: send [application/json] or [application/x-ndjson]`;
  throw new TrawlError(406, "media_type_header_exception", reason);
}

export function hasBody({ headers }: IncomingMessage): boolean {
  return headers["transfer-encoding"] !== undefined || (headers["content-length"] ?? "0") !== "0";
}

/** A whole body without its byte order mark. Throws unless it is of a type that we read. */
export function checkBody(body: Buffer, { headers }: IncomingMessage): Buffer {
  checkMediaType(headers["content-type"]);
  return body[0] === 0xef && body[1] === 0xbb && body[2] === 0xbf ? body.subarray(3) : body;
}
