import { readFile } from "node:fs/promises";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { illegalArgument, TrawlError } from "../../base/errors.js";
import { MIB } from "../../base/units.js";
import type { NodeServices } from "../node-services.js";
import type { Job, Scroll } from "./job.js";
import type { Remote } from "./remote.js";

const MAX_PAGE_BYTES = 100 * MIB;
const QUOTED_BYTES = 1000;
const CLOSE_MILLIS = 5000;
/** It comes first in a response, before anything that a document could hold. */
const SCROLL_ID = /^\s*\{\s*"_scroll_id"\s*:\s*"([^"\\]*)"/;

/** A scroll on another cluster. It follows no redirect, since only the first address has been checked. */
export class RemoteScroll implements Scroll {
  #id: string | undefined;

  constructor(
    private readonly node: NodeServices,
    private readonly remote: Remote,
    private readonly selection: Job["selection"],
    private readonly body: string,
    private readonly signal: AbortSignal,
  ) {}

  async next(keepAliveMillis: number): Promise<Uint8Array> {
    const scroll = `${Math.ceil(keepAliveMillis)}ms`;
    const names = this.selection.indices!.map(encodeURIComponent).join(",");
    if (names === "." || names === "..") throw illegalArgument(`[${names}] cannot be the name of an index`);
    const isFirst = this.#id === undefined;
    const [path, body] = isFirst
      ? [`/${names}/_search?scroll=${scroll}&allow_partial_search_results=false`, this.body]
      : ["/_search/scroll", JSON.stringify({ scroll, scroll_id: this.#id })];
    const page = await this.#send("POST", path, body, this.signal);
    // Where no index matches, there is no scroll, and no hit that would call for another page.
    this.#id = SCROLL_ID.exec(page.toString("latin1", 0, MIB))?.[1] ?? this.#id ?? "";
    return page;
  }

  async close(): Promise<void> {
    if (!this.#id) return;
    const body = JSON.stringify({ scroll_id: [this.#id] });
    await this.#send("DELETE", "/_search/scroll", body, AbortSignal.timeout(CLOSE_MILLIS)).catch(() => undefined);
  }

  async #send(method: string, path: string, body: string, signal: AbortSignal): Promise<Buffer> {
    const { address } = this.remote;
    try {
      const response = await this.#request(method, path, body, signal);
      const bytes = await this.#read(response);
      const status = response.statusCode ?? 0;
      if (status === 200) return bytes;
      const reason = `[${address}] answered [${status}]: body=${bytes.toString("utf8", 0, QUOTED_BYTES)}`;
      throw new TrawlError(status >= 400 && status < 500 ? status : 502, "status_exception", reason);
    } catch (error) {
      if (error instanceof TrawlError) throw error;
      const { code, message } = error as NodeJS.ErrnoException;
      throw new TrawlError(502, "connect_exception", `no answer from [${address}]: ${message || code}`);
    }
  }

  async #request(method: string, path: string, body: string, signal: AbortSignal): Promise<IncomingMessage> {
    const { url, connectMillis, silenceMillis } = this.remote;
    const authorities = this.node.settings["reindex.ssl.certificate_authorities"];
    const options = {
      method,
      signal,
      // A kept connection may have been closed by its server, and a page cannot be asked for twice.
      agent: false,
      timeout: connectMillis,
      headers: {
        ...this.remote.headers,
        "content-type": "application/json",
        "content-length": Buffer.byteLength(body),
      },
      ca: authorities === undefined ? undefined : await readFile(String(authorities)),
    };
    return new Promise((resolve, reject) => {
      const request = (url.startsWith("https:") ? httpsRequest : httpRequest)(url + path, options, resolve);
      request.on("error", reject).setTimeout(silenceMillis, () => request.destroy(new Error("timed out")));
      request.end(body);
    });
  }

  async #read(response: IncomingMessage): Promise<Buffer> {
    const reservation = this.node.memory.reserve("request_bodies", 0, "reindex from remote");
    const chunks: Buffer[] = [];
    try {
      for await (const chunk of response as AsyncIterable<Buffer>) {
        reservation.grow(chunk.length);
        chunks.push(chunk);
        if (reservation.bytes > MAX_PAGE_BYTES) {
          throw illegalArgument("Remote responded with a chunk that was too large. Use a smaller batch size.");
        }
      }
      return Buffer.concat(chunks);
    } finally {
      reservation.release();
    }
  }
}
