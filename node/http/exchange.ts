import type { IncomingMessage, ServerResponse } from "node:http";
import { Overloaded } from "../base/admission/overloaded.js";
import type { TrawlError } from "../base/errors.js";
import { freeBytes } from "../base/free-bytes.js";
import { parseJson, stringifyJson, type Json } from "../base/json.js";
import type { RequestOrigin } from "../security/audit-log.js";
import type { Visit } from "./admission/visit.js";
import { needsGradualWrite, writeGradually } from "./admission/write-gradually.js";
import { errorJson } from "./error-trace.js";
import { filterPaths } from "./filter-path.js";
import { connectionHangUp, requestHangUp } from "./hang-up.js";
import { UrlParameters } from "./parameters.js";
import { prettyJson } from "./pretty-json.js";
import { NO_BODY } from "./request-body.js";
import type { Method, Parameters, Rendered, RestRequest, RestResponse } from "./route.js";

const JSON_TYPE = "application/json";
const TEXT_TYPE = "text/plain; charset=UTF-8";
/** Smaller pieces, on average, cost less to copy into one than to write one by one. */
const MIN_UNJOINED_PIECE_BYTES = 8192;
const NO_PARAMETERS = new UrlParameters(new Map());
const MAX_WARNINGS = 20;
const MAX_WARNING_LENGTH = 500;

function toBytes(json: Rendered): Uint8Array {
  if (Array.isArray(json)) return Buffer.concat(json);
  return typeof json === "string" ? Buffer.from(json) : json;
}

function headerSafe(text: string): string {
  return text.replace(/[^ -~]+/g, (run) => Buffer.from(run).toString("hex").replace(/../g, "%$&"));
}

/** One request, as routes see it, and the writing of its response. It uses nothing but Node's own HTTP objects. */
export class Exchange implements RestRequest {
  params: Parameters = NO_PARAMETERS;
  body: Buffer = NO_BODY;
  /** Set for a request of which nothing goes on after its response. */
  onlyReads = false;
  #warnings: Set<string> | undefined;
  #abort: AbortController | undefined;

  constructor(
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
    private readonly visit?: Visit,
  ) {}

  get method(): Method {
    return this.request.method as Method;
  }

  get origin(): RequestOrigin {
    const { socket, method = "GET", url = "/" } = this.request;
    return { address: socket.remoteAddress ?? "", method, path: url.split("?", 1)[0] };
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  abort(): void {
    this.#controller.abort();
  }

  get #controller(): AbortController {
    return (this.#abort ??= this.onlyReads ? connectionHangUp(this.request.socket) : requestHangUp(this.response));
  }

  header(name: string): string | undefined {
    return this.request.headers[name]?.toString();
  }

  json(): Json | undefined {
    return this.body.length === 0 ? undefined : parseJson(this.body);
  }

  warn(message: string): void {
    this.#warnings ??= new Set();
    if (this.#warnings.size < MAX_WARNINGS) this.#warnings.add(message.slice(0, MAX_WARNING_LENGTH));
  }

  reserve(bytes: number): Promise<void> | undefined {
    return this.visit?.reserve(bytes);
  }

  respond(reply: RestResponse): void {
    const status = reply.status ?? 200;
    if ("text" in reply) return this.#send(status, reply.mediaType ?? TEXT_TYPE, reply.text, reply.headers);
    if ("spent" in reply) this.response.once("finish", () => freeBytes(reply.spent));
    if ("rendered" in reply && reply.reshaped)
      return this.#send(status, reply.mediaType ?? JSON_TYPE, reply.rendered, reply.headers);
    let json = "json" in reply ? stringifyJson(reply.json) : reply.rendered;
    const filters = this.params.list("filter_path");
    if (filters && json.length > 0) json = filterPaths(toBytes(json), filters);
    this.#sendJson(status, json, reply.headers);
  }

  /** `filter_path` does not apply: it would hide the error. */
  fail(error: TrawlError): void {
    const { status } = error;
    if (status === 429)
      this.response.setHeader("Retry-After", error instanceof Overloaded ? error.retryAfterSeconds : 1);
    if (status === 408) this.response.shouldKeepAlive = false;
    const json = this.#asksFor("error_trace") ? { error: errorJson(error, true), status } : error.toResponse();
    // As in Elasticsearch, an error's `header` is both shown and sent.
    this.#sendJson(status, stringifyJson(json), error.details.header as RestResponse["headers"]);
  }

  /** Never throws, because it also serves the error about a parameter's own bad value. */
  #asksFor(flag: string): boolean {
    const value = this.params.string(flag);
    return value === "" || value === "true";
  }

  #sendJson(status: number, json: Rendered, extra?: RestResponse["headers"]): void {
    this.#send(status, JSON_TYPE, this.#asksFor("pretty") ? prettyJson(toBytes(json)) : json, extra);
  }

  #send(status: number, type: string, body: Rendered, extra: RestResponse["headers"]): void {
    const length = Array.isArray(body) ? body.reduce((sum, piece) => sum + piece.length, 0) : Buffer.byteLength(body);
    if (status === 200) this.visit?.expectReply(length);
    const headers = ["X-Elastic-Product", "Elasticsearch", "content-type", type, "content-length", String(length)];
    if (extra) for (const [name, value] of Object.entries(extra)) headers.push(name, headerSafe(value));
    for (const warning of this.#warnings ?? [])
      headers.push("Warning", `299 Trawl ${headerSafe(JSON.stringify(warning))}`);
    this.response.sendDate = false;
    const response = this.response.writeHead(status, headers);
    this.visit?.chargeReply(length);
    if (status !== 408 && this.visit?.hasUnreadBody) {
      response.write(toBytes(body));
      return this.visit.endAfterBody();
    }
    if (needsGradualWrite(response, length))
      return writeGradually(response, Array.isArray(body) ? body : [toBytes(body)]);
    if (!Array.isArray(body)) return void response.end(body);
    if (length < body.length * MIN_UNJOINED_PIECE_BYTES) return void response.end(Buffer.concat(body, length));
    response.cork();
    for (const piece of body) response.write(piece);
    response.end();
  }
}
