import type { IncomingMessage } from "node:http";
import { promisify } from "node:util";
import { gunzip, inflate } from "node:zlib";
import { illegalArgument, TrawlError } from "../base/errors.js";
import { KIB } from "../base/units.js";

export const NO_BODY = Buffer.alloc(0);

const JSON_TYPE = /^application\/(vnd\.(elasticsearch|opensearch)\+)?(json|x-ndjson) *(;|$)/i;
const DECOMPRESSORS = new Map([
  ["gzip", promisify(gunzip)],
  ["x-gzip", promisify(gunzip)],
  ["deflate", promisify(inflate)],
]);
const INFLATE_CHUNK_BYTES = 256 * KIB;

function tooLarge(maxBytes: number): TrawlError {
  const reason = `the request body is larger than [${maxBytes}] bytes, the limit set by [http.max_content_length]`;
  return new TrawlError(413, "content_too_long_exception", reason);
}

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

function receive(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const announced = Number(request.headers["content-length"] ?? 0);
    if (announced > maxBytes) throw tooLarge(maxBytes);
    let chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= maxBytes) chunks.push(chunk);
      else if (size - chunk.length <= maxBytes) {
        // The rest is read and dropped, so that the client gets to see the answer.
        chunks = [];
        reject(tooLarge(maxBytes));
      }
    });
    request.on("end", () => {
      resolve(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks));
      chunks = [];
    });
    request.on("error", () => reject(illegalArgument("the connection closed before the request body ended")));
  });
}

async function decompress(body: Buffer, encoding: string, maxBytes: number): Promise<Buffer> {
  const decompressor = DECOMPRESSORS.get(encoding.toLowerCase());
  if (!decompressor) {
    throw new TrawlError(
      415,
      "illegal_argument_exception",
      `Content-Encoding [${encoding}] is not supported: use [gzip]`,
    );
  }
  try {
    return await decompressor(body, { maxOutputLength: maxBytes, chunkSize: INFLATE_CHUNK_BYTES });
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge(maxBytes);
    throw illegalArgument(`the request body is not valid [${encoding}]: ${(error as Error).message}`);
  }
}

/** The whole body, decompressed and without a byte order mark. The limit holds both before and after decompression. */
export async function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  let body = await receive(request, maxBytes);
  const encoding = request.headers["content-encoding"];
  if (encoding && encoding !== "identity" && body.length > 0) body = await decompress(body, encoding, maxBytes);
  if (body.length > 0) checkMediaType(request.headers["content-type"]);
  return body[0] === 0xef && body[1] === 0xbb && body[2] === 0xbf ? body.subarray(3) : body;
}
