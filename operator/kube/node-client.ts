import { Agent, type RequestOptions } from "node:https";
import { isIPv6 } from "node:net";
import type { NodeStatus } from "../../node/http/admin-api.js";
import { HttpError, readText, send, within } from "./http.js";

const READ_MILLIS = 3000;
/** A change waits up to 5 s for every node to have it. */
const CHANGE_MILLIS = 10_000;
const MAX_STATUS_BYTES = 1 << 20;
const MAX_ADMIN_BYTES = 32 << 20;

/**
 * During a change passes follow each other closely, and a handshake for each question would keep the master busy.
 * Connections are pooled by address, name and credentials. No session is resumed, so each new one is verified in full.
 */
const ADMIN_AGENT = new Agent({ keepAlive: true, timeout: 2000, maxCachedSessions: 0 });

export interface Endpoint {
  readonly ip: string;
  readonly port: number;
}

/** PEM texts. */
export interface AdminCredentials {
  readonly ca: string;
  readonly cert: string;
  readonly key: string;
}

export interface AdminRequest {
  readonly method: "GET" | "PUT" | "POST" | "DELETE";
  readonly path: string;
  readonly body?: object;
  readonly timeoutMillis?: number;
}

export function readNodeStatus(management: Endpoint): Promise<NodeStatus> {
  return exchange(urlOf("http", management, "/status"), { agent: false }, undefined, READ_MILLIS, MAX_STATUS_BYTES);
}

/**
 * The REST API of one master, over mutual TLS. It is reached by its address, as DNS lags behind a restart, and must
 * prove its name, as the address may have passed to another pod.
 */
export class AdminClient {
  readonly #endpoint: Endpoint;
  readonly #tls: RequestOptions;

  constructor(endpoint: Endpoint, dnsName: string, credentials: AdminCredentials) {
    this.#endpoint = endpoint;
    this.#tls = { ...credentials, servername: dnsName, agent: ADMIN_AGENT };
  }

  get<Reply>(path: string): Promise<Reply> {
    return this.request({ method: "GET", path, timeoutMillis: READ_MILLIS });
  }

  request<Reply>({ method, path, body, timeoutMillis = CHANGE_MILLIS }: AdminRequest): Promise<Reply> {
    const url = urlOf("https", this.#endpoint, path);
    return exchange(url, { method, ...this.#tls }, body, timeoutMillis, MAX_ADMIN_BYTES);
  }
}

function urlOf(scheme: string, { ip, port }: Endpoint, path: string): URL {
  return new URL(`${scheme}://${isIPv6(ip) ? `[${ip}]` : ip}:${port}${path}`);
}

function exchange<Reply>(
  url: URL,
  options: RequestOptions,
  body: object | undefined,
  timeoutMillis: number,
  maxBytes: number,
): Promise<Reply> {
  return within(timeoutMillis, async (signal) => {
    const payload = body && JSON.stringify(body);
    const headers = payload ? { "content-type": "application/json", "content-length": Buffer.byteLength(payload) } : {};
    const reply = await send(url, { ...options, headers, signal }, payload);
    const text = await readText(reply, maxBytes);
    if (reply.statusCode! < 300) return JSON.parse(text) as Reply;
    const isJson = reply.headers["content-type"]?.startsWith("application/json");
    const reason = isJson ? (JSON.parse(text) as { error?: { reason?: string } }).error?.reason : undefined;
    throw new HttpError(reply.statusCode!, reason ?? `${reply.statusCode} ${text.slice(0, 200)}`);
  });
}
