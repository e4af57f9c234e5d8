import type { IncomingMessage } from "node:http";
import { Agent, type RequestOptions } from "node:https";
import type { KubeConfig } from "@kubernetes/client-node";
import { hasStatus, HttpError, readLines, readText, send, within } from "./http.js";
import { type ObjectName, pathOf, type ResourceType, type StoredObject } from "./resource-types.js";

const FIELD_MANAGER = "trawl-operator";
const REQUEST_MILLIS = 15_000;
const PAGE_OBJECTS = 250;
const MAX_REPLY_BYTES = 128 << 20;
const WATCH_SECONDS = 60;

export interface Selection {
  /** Every namespace, if absent. */
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly metadataOnly?: boolean;
}

export interface Listing<Item> {
  readonly items: readonly Item[];
  readonly resourceVersion: string;
}

export interface WatchEvent<Item> {
  /** A bookmark's object has only a `resourceVersion`. */
  readonly type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK";
  readonly object: Item;
}

export interface DeleteOptions {
  /** A name may have passed to another object since we looked, so a delete always says which one it means. */
  readonly preconditions: { readonly uid: string; readonly resourceVersion?: string };
  readonly propagationPolicy?: "Orphan" | "Background";
}

interface Call {
  readonly method: string;
  readonly path: string;
  readonly query?: Record<string, string | undefined>;
  readonly body?: object;
  readonly contentType?: string;
  /** Another kind, of the group meta.k8s.io, to convert the reply to. */
  readonly as?: string;
}

interface Page<Item> {
  readonly items: Item[];
  readonly metadata: { readonly resourceVersion: string; readonly continue?: string };
}

/**
 * The Kubernetes API, in plain JSON both ways. The client library supplies only the address and credentials: its
 * serializer drops fields that it does not know, and turns some times into dates.
 */
export class KubeApi {
  readonly #config: KubeConfig;
  readonly #onReply: (method: string, status: number | undefined) => void;
  readonly #agent = new Agent({ keepAlive: true, timeout: 30_000 });

  constructor(config: KubeConfig, onReply: (method: string, status: number | undefined) => void) {
    this.#config = config;
    this.#onReply = onReply;
  }

  async get<Item>(type: ResourceType, name: ObjectName): Promise<Item | undefined> {
    try {
      return await this.#call<Item>({ method: "GET", path: pathOf(type, name) });
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  }

  async list<Item>(type: ResourceType, { namespace, labelSelector, metadataOnly }: Selection): Promise<Listing<Item>> {
    const as = metadataOnly ? "PartialObjectMetadataList" : undefined;
    const items: Item[] = [];
    for (let next: string | undefined; ;) {
      const query = { labelSelector, limit: String(PAGE_OBJECTS), continue: next };
      const page: Page<Item> = await this.#call({ method: "GET", path: pathOf(type, { namespace }), query, as });
      // The items of a built-in kind's list do not say what they are.
      items.push(...page.items.map((item) => ({ apiVersion: type.apiVersion, kind: type.kind, ...item })));
      next = page.metadata.continue;
      if (!next) return { items, resourceVersion: page.metadata.resourceVersion };
    }
  }

  /** The changes after `resourceVersion`. The server ends it after a minute; one that outlives that has stalled. */
  async watch<Item>(
    type: ResourceType,
    { namespace, labelSelector, metadataOnly }: Selection,
    resourceVersion: string,
    stop: AbortSignal,
    onEvent: (event: WatchEvent<Item>) => void,
  ): Promise<void> {
    const timeoutSeconds = String(WATCH_SECONDS);
    const query = { watch: "true", allowWatchBookmarks: "true", labelSelector, resourceVersion, timeoutSeconds };
    await within(WATCH_SECONDS * 1000 + REQUEST_MILLIS, async (deadline) => {
      const as = metadataOnly ? "PartialObjectMetadata" : undefined;
      const call = { method: "GET", path: pathOf(type, { namespace }), query, as };
      const reply = await this.#open(call, AbortSignal.any([stop, deadline]));
      for await (const line of readLines(reply, MAX_REPLY_BYTES)) {
        const event = JSON.parse(line) as WatchEvent<Item> | { type: "ERROR"; object: Refusal };
        if (event.type === "ERROR") throw new HttpError(event.object.code, event.object.message);
        onEvent(event);
      }
    });
  }

  create<Item extends StoredObject>(type: ResourceType, object: Item): Promise<Item> {
    const path = pathOf(type, { namespace: object.metadata.namespace });
    return this.#call({ method: "POST", path, query: { fieldManager: FIELD_MANAGER }, body: object });
  }

  /** Refused with 409 unless the object's `resourceVersion` is still the stored one. */
  replace<Item extends StoredObject>(type: ResourceType, object: Item): Promise<Item> {
    return this.#call({ method: "PUT", path: pathOf(type, object.metadata), body: object });
  }

  /** Server-side apply: creates the object, or makes the fields that we manage exactly these. */
  apply(type: ResourceType, object: StoredObject, subresource?: "status"): Promise<StoredObject> {
    return this.#call({
      method: "PATCH",
      path: pathOf(type, object.metadata) + (subresource ? `/${subresource}` : ""),
      query: { fieldManager: FIELD_MANAGER, force: "true", fieldValidation: "Strict" },
      body: object,
      contentType: "application/apply-patch+yaml",
    });
  }

  /** A JSON merge patch. A `uid` or `resourceVersion` in its metadata is a precondition. */
  patch(type: ResourceType, name: ObjectName, patch: object): Promise<StoredObject> {
    return this.#call({
      method: "PATCH",
      path: pathOf(type, name),
      query: { fieldManager: FIELD_MANAGER },
      body: patch,
      contentType: "application/merge-patch+json",
    });
  }

  async delete(type: ResourceType, name: ObjectName, options: DeleteOptions): Promise<void> {
    try {
      await this.#call({ method: "DELETE", path: pathOf(type, name), body: options });
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
    }
  }

  #call<Reply>(call: Call): Promise<Reply> {
    return within(REQUEST_MILLIS, async (signal) => {
      return JSON.parse(await readText(await this.#open(call, signal), MAX_REPLY_BYTES)) as Reply;
    });
  }

  async #open(
    { method, path, query = {}, body, contentType, as }: Call,
    signal: AbortSignal,
  ): Promise<IncomingMessage> {
    const cluster = this.#config.getCurrentCluster();
    if (!cluster) throw new Error("the kubeconfig names no cluster");
    const url = new URL(cluster.server.replace(/\/$/, "") + path);
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, value);

    const payload = body && JSON.stringify(body);
    const accept = as ? `application/json;as=${as};g=meta.k8s.io;v=v1` : "application/json";
    const headers = { accept, "user-agent": FIELD_MANAGER };
    const bodyHeaders = payload && {
      "content-type": contentType ?? "application/json",
      "content-length": Buffer.byteLength(payload),
    };
    const options: RequestOptions = { method, signal, headers: { ...headers, ...bodyHeaders } };
    await this.#config.applyToHTTPSOptions(options);
    // The library makes an agent, and so a TLS handshake, for each request.
    if (url.protocol === "https:" && !cluster.proxyUrl) options.agent = this.#agent;

    let reply: IncomingMessage | undefined;
    try {
      reply = await send(url, options, payload);
    } finally {
      this.#onReply(method, reply?.statusCode);
    }
    const status = reply.statusCode!;
    if (status < 300) return reply;
    const text = await readText(reply, MAX_REPLY_BYTES);
    const isJson = reply.headers["content-type"]?.startsWith("application/json");
    throw new HttpError(status, isJson ? (JSON.parse(text) as Refusal).message : `${status} ${text.slice(0, 200)}`);
  }
}

interface Refusal {
  readonly code: number;
  readonly message: string;
}
