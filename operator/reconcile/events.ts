import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import type { Event, KubernetesObject } from "../api/kubernetes.js";
import type { Clock } from "../kube/clock.js";
import { messageOf } from "../kube/http.js";
import type { KubeApi } from "../kube/kube-api.js";
import { BUILT_IN, keyOf } from "../kube/resource-types.js";

/** Kubernetes keeps an Event for an hour, so one that is still true is said again well within that. */
const REPEAT_MILLIS = 15 * 60_000;
const PROGRESS_MILLIS = 30_000;
const MAX_MESSAGE_LENGTH = 1024;

export interface Notice {
  readonly type: "Normal" | "Warning";
  readonly reason: string;
  readonly message: string;
  /** Its message may change with every pass, so its reason alone limits how often it is said. */
  readonly isProgress?: boolean;
}

/** Says what happens to a resource, in the log and as Kubernetes Events, without repeating itself. */
export class Events {
  readonly #api: Pick<KubeApi, "create">;
  readonly #clock: Clock;
  readonly #logger: Logger;
  readonly #quietUntil = new LRUCache<string, number>({ max: 10_000 });

  constructor(api: Pick<KubeApi, "create">, clock: Clock, logger: Logger) {
    this.#api = api;
    this.#clock = clock;
    this.#logger = logger;
  }

  /** Never fails: an Event that is lost must not hold up a cluster. */
  async record({ apiVersion, kind, metadata }: KubernetesObject, notice: Notice): Promise<void> {
    const { name, namespace, uid, generation } = metadata;
    const { type, reason, isProgress } = notice;
    const message = notice.message.slice(0, MAX_MESSAGE_LENGTH);
    const now = this.#clock.elapsed();
    const topic = `${uid} ${generation} ${type} ${reason}`;
    const statement = `${topic} ${message}`;
    const isQuiet = (key: string): boolean => (this.#quietUntil.get(key) ?? now) > now;
    if (isQuiet(statement) || (isProgress && isQuiet(topic))) return;
    this.#quietUntil.set(statement, now + REPEAT_MILLIS);
    if (isProgress) this.#quietUntil.set(topic, now + PROGRESS_MILLIS);

    this.#logger[type === "Warning" ? "warn" : "info"]({ resource: keyOf(metadata), reason }, message);
    const time = new Date(this.#clock.now()).toISOString();
    const event: Event = {
      apiVersion: "v1",
      kind: "Event",
      metadata: { name: "", generateName: `${name}.`, namespace },
      involvedObject: { apiVersion, kind, name, namespace, uid },
      source: { component: "trawl-operator" },
      type,
      reason,
      message,
      count: 1,
      firstTimestamp: time,
      lastTimestamp: time,
    };
    try {
      await this.#api.create(BUILT_IN.Event, event);
    } catch (error) {
      this.#logger.debug({ resource: keyOf(metadata), error: messageOf(error) }, "could not record an Event");
    }
  }
}
