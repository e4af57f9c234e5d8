import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { MIB } from "../../base/units.js";
import { etcdError, type EtcdFailure } from "./key-value-store.js";

export interface EtcdOptions {
  /** Client URLs. The first is used until it fails. */
  readonly endpoints: readonly string[];
  /** Asked for each request, so that a renewed certificate takes effect. */
  readonly tls?: () => Pick<https.RequestOptions, "ca" | "cert" | "key">;
}

/** A failure of gRPC, as the gateway shows it. A stream nests it under `error`; some builds of 3.5 otherwise omit that key. */
interface GatewayError {
  readonly code?: number;
  readonly grpc_code?: number;
  readonly message?: string;
  readonly error?: string | GatewayError;
}

/** gRPC's Canceled, Unknown, DeadlineExceeded, Internal and Unavailable. */
const PASSING_CODES = new Set([1, 2, 4, 13, 14]);
const NOT_CONNECTED = new Set(["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "EHOSTUNREACH", "ENETUNREACH"]);
const MILLIS_PER_MIB = 1000;

/** Posts to etcd's JSON gateway, and moves on to the next endpoint when one fails. */
export class EtcdConnection {
  readonly #options: EtcdOptions;
  readonly #agents = { http: new http.Agent({ keepAlive: true }), https: new https.Agent({ keepAlive: true }) };
  #current = 0;
  #isClosed = false;

  constructor(options: EtcdOptions) {
    this.#options = options;
  }

  /** The request goes to a second endpoint only if the first has certainly not acted on it. */
  async post<Response>(path: string, request: object, timeoutMillis: number, needsLeader = true): Promise<Response> {
    const { endpoints } = this.#options;
    const body = JSON.stringify(request);
    const reasons: string[] = [];
    for (let tried = 0, position = this.#current; tried < endpoints.length && !this.#isClosed; tried++) {
      let failure: EtcdFailure = "unavailable";
      let reason: string;
      let wasIgnored: boolean;
      try {
        const url = new URL(`/v3/${path}`, endpoints[position]);
        const patience = timeoutMillis + (body.length / MIB) * MILLIS_PER_MIB;
        const answer = await this.#exchange(url, body, patience, needsLeader);
        if (answer.error === undefined && answer.code === undefined) return answer as Response;
        const { code, grpc_code, message = "" } = typeof answer.error === "object" ? answer.error : answer;
        reason = message;
        wasIgnored = /no leader|not supported for learner/.test(message);
        if (!wasIgnored) failure = classify(code ?? grpc_code, message);
      } catch (error) {
        reason = (error as Error).message;
        wasIgnored = NOT_CONNECTED.has((error as NodeJS.ErrnoException).code ?? "");
      }
      if (failure !== "unavailable") throw etcdError(failure, reason);
      reasons.push(`[${endpoints[position]}]: ${reason}`);
      const next = (position + 1) % endpoints.length;
      if (this.#current === position) this.#current = next;
      position = next;
      if (!wasIgnored) break;
    }
    throw etcdError("unavailable", `etcd is unavailable: ${reasons.join("; ") || "the connection was closed"}`);
  }

  /**
   * For a request that is safe to repeat. Halfway through its time it goes to the next endpoint too, and the first answer
   * counts: so neither a member that is frozen nor one that is only slow makes it fail.
   */
  async postHedged<Response>(path: string, request: object, timeoutMillis: number): Promise<Response> {
    const position = this.#current;
    const first = this.post<Response>(path, request, timeoutMillis);
    const isSlow = await new Promise<boolean>((resolve) => {
      const timer = setTimeout(resolve, timeoutMillis / 2, true);
      void Promise.allSettled([first]).then(() => {
        clearTimeout(timer);
        resolve(false);
      });
    });
    if (!isSlow) return first;
    if (this.#current === position) this.#current = (position + 1) % this.#options.endpoints.length;
    return Promise.any([first, this.post<Response>(path, request, timeoutMillis / 2)]).catch(() => first);
  }

  close(): void {
    this.#isClosed = true;
    this.#agents.http.destroy();
    this.#agents.https.destroy();
  }

  async #exchange(url: URL, body: string, timeoutMillis: number, needsLeader: boolean): Promise<GatewayError> {
    // Without a leader a member then refuses at once, where it would otherwise wait for one.
    const options = { method: "POST", headers: { "grpc-metadata-hasleader": String(needsLeader) } };
    const request =
      url.protocol === "https:"
        ? https.request(url, { ...options, ...this.#options.tls?.(), agent: this.#agents.https })
        : http.request(url, { ...options, agent: this.#agents.http });
    // After a pause of this process timers fire first, so an answer that has arrived meanwhile gets its turn.
    let giveUp: NodeJS.Immediate | undefined;
    const timer = setTimeout(() => {
      giveUp = setImmediate(() => request.destroy(new Error("no answer in time")));
    }, timeoutMillis);
    try {
      // An error after the response has begun also ends its stream.
      request.on("error", () => undefined).end(body);
      const [response] = (await once(request, "response")) as [http.IncomingMessage];
      const answer = await text(response);
      if (answer.startsWith("{")) return JSON.parse(answer) as GatewayError;
      throw new Error(`status ${response.statusCode}: ${answer.slice(0, 200).trim()}`);
    } finally {
      clearTimeout(timer);
      clearImmediate(giveUp);
    }
  }
}

function classify(code: number | undefined, message: string): EtcdFailure {
  if (/too many operations|request is too large|larger than max/.test(message)) return "too_large";
  if (message.includes("has been compacted")) return "compacted";
  if (/unhealthy cluster|not enough started members/.test(message)) return "refused";
  return PASSING_CODES.has(code ?? 2) || message.includes("too many requests") ? "unavailable" : "refused";
}
