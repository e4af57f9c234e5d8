import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { buffer } from "node:stream/consumers";

export interface Access {
  /** Requests take these in turn. */
  readonly urls: readonly string[];
  /** As `name:password`. */
  readonly auth?: string;
  /** As PEM. */
  readonly ca?: string;
  /** The name in the certificate, if the URL has another. */
  readonly servername?: string;
}

export interface Answer {
  /** A status, or the code of the error that came in its place. */
  readonly status: number | string;
  readonly body: Buffer;
  readonly retryAfter?: string;
}

export const parse = ({ body }: Answer) => JSON.parse(body.toString());

const PATIENCE_MILLIS = 120_000;

export class Client {
  readonly #module: typeof http | typeof https;
  readonly #agent: http.Agent;
  #turn = 0;

  constructor(readonly access: Access) {
    const { urls, ca, servername } = access;
    this.#module = urls[0].startsWith("https:") ? https : http;
    this.#agent = new this.#module.Agent({ keepAlive: true, ca, servername });
  }

  open(method: string, path: string, headers: http.OutgoingHttpHeaders): http.ClientRequest {
    const { urls, auth } = this.access;
    const options = { method, path, auth, agent: this.#agent, signal: AbortSignal.timeout(PATIENCE_MILLIS) };
    const url = urls[this.#turn++ % urls.length];
    return this.#module.request(url, { ...options, headers: { "content-type": "application/json", ...headers } });
  }

  /** Like many clients, it must be able to send the whole body, or else the answer does not count. */
  async send(
    method: string,
    path: string,
    body?: object | string,
    headers: http.OutgoingHttpHeaders = {},
  ): Promise<Answer> {
    const payload = Buffer.isBuffer(body) || typeof body !== "object" ? (body ?? "") : JSON.stringify(body);
    const length = "transfer-encoding" in headers ? {} : { "content-length": Buffer.byteLength(payload) };
    const request = this.open(method, path, { ...length, ...headers });
    const write = () => once(request.end(payload), "finish");
    let written: Promise<unknown> | undefined;
    const startWriting = () => void (written = write()).catch(() => undefined);
    if (headers.expect) request.once("continue", startWriting);
    else startWriting();
    try {
      const [response] = (await once(request, "response")) as [http.IncomingMessage];
      request.on("error", () => undefined);
      const bytes = await buffer(response);
      if (written) await written;
      else request.destroy();
      return { status: response.statusCode!, body: bytes, retryAfter: response.headers["retry-after"] };
    } catch (error) {
      return { status: (error as NodeJS.ErrnoException).code ?? String(error), body: Buffer.alloc(0) };
    }
  }

  /** For what is no part of a trial: it waits out a 429, and throws at any other failure. */
  async ok(method: string, path: string, body?: object | string) {
    for (let attempt = 0; ; attempt++) {
      const answer = await this.send(method, path, body);
      if (Number(answer.status) < 300) return parse(answer);
      if (answer.status !== 429 || attempt === 10)
        throw new Error(`${method} ${path}: ${answer.status} ${answer.body}`);
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }

  close(): void {
    this.#agent.destroy();
  }
}
