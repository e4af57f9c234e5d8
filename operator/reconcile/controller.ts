/** The loop that serves one kind of custom resource. */
import { isDeepStrictEqual } from "node:util";
import type { Logger } from "pino";
import type { KubernetesObject } from "../api/kubernetes.js";
import { API_VERSION, type Condition, type CustomResource, parseResource } from "../api/resource-kind.js";
import type { ResourceKind } from "../api/resource-kind.js";
import type { CachedApi } from "../kube/cached-api.js";
import type { Clock } from "../kube/clock.js";
import { hasStatus, messageOf } from "../kube/http.js";
import type { KubeApi } from "../kube/kube-api.js";
import { nameOfKey, type ResourceType } from "../kube/resource-types.js";
import { WorkQueue } from "../kube/work-queue.js";
import type { Events } from "./events.js";
import type { Metrics } from "./metrics.js";

const CACHE_LAG_MILLIS = 250;

export interface ControllerTools {
  readonly api: KubeApi;
  readonly cache: CachedApi;
  readonly clock: Clock;
  readonly events: Events;
  readonly metrics: Metrics;
  readonly logger: Logger;
}

export interface Outcome<Status> {
  readonly result: "done" | "waiting" | "acted" | "error";
  readonly status: Status;
  readonly againMillis: number;
}

export interface Reconciler<Spec, Status> {
  readonly kind: ResourceKind<Spec, Status>;
  /** One pass, which never sleeps. The cache shows all that earlier passes wrote for `key`. */
  reconcile(resource: CustomResource<Spec, Status>, key: string): Promise<Outcome<Status>>;
  /** The resource is gone. */
  forget(key: string): void;
}

interface HasConditions {
  readonly conditions?: readonly Condition[];
}

export function typeOfKind({ kind, plural }: Pick<ResourceKind, "kind" | "plural">): ResourceType {
  return { apiVersion: API_VERSION, kind, plural };
}

export class Controller<Spec = unknown, Status extends HasConditions = HasConditions> {
  readonly type: ResourceType;
  readonly queue: WorkQueue;
  readonly #reconciler: Reconciler<Spec, Status>;
  readonly #tools: ControllerTools;

  constructor(reconciler: Reconciler<Spec, Status>, tools: ControllerTools, concurrency: number) {
    this.type = typeOfKind(reconciler.kind);
    this.#reconciler = reconciler;
    this.#tools = tools;
    const { kind } = this.type;
    tools.metrics.errors.inc({ kind }, 0);
    this.queue = new WorkQueue({
      clock: tools.clock,
      concurrency,
      work: (key) => this.#work(key),
      onError: (key, error) => tools.logger.error({ kind, resource: key, err: error }, messageOf(error)),
    });
  }

  async #work(key: string): Promise<number | undefined> {
    const { cache, metrics } = this.#tools;
    if (!cache.isCurrent(key)) return CACHE_LAG_MILLIS;
    const stored = cache.get<CustomResource<unknown, Status>>(this.type, nameOfKey(key));
    if (!stored) {
      this.#reconciler.forget(key);
      return undefined;
    }

    const { kind } = this.type;
    const stopTimer = metrics.durations.startTimer({ kind });
    let result: Outcome<Status>["result"] = "error";
    try {
      const parsed = parseResource(this.#reconciler.kind, stored);
      if ("problem" in parsed) {
        await this.#refuse(key, stored, parsed.problem);
        return undefined;
      }
      const outcome = await this.#reconciler.reconcile(parsed.resource, key);
      await this.#writeStatus(key, stored, outcome.status);
      result = outcome.result;
      return outcome.againMillis;
    } finally {
      stopTimer();
      metrics.reconciles.inc({ kind, result });
      if (result === "error") metrics.errors.inc({ kind });
    }
  }

  /** Nothing is observed under a spec that has no meaning, so no condition is known. */
  async #refuse(key: string, stored: CustomResource<unknown, Status>, message: string): Promise<void> {
    const { clock, events } = this.#tools;
    const reason = "InvalidSpec";
    const observedGeneration = stored.metadata.generation;
    const now = new Date(clock.now()).toISOString();
    const earlier = stored.status?.conditions ?? [];
    const conditions = [...new Set(["Ready", ...earlier.map(({ type }) => type)])].map((type): Condition => {
      const unchanged = earlier.find((condition) => condition.type === type && condition.status === "Unknown");
      const lastTransitionTime = unchanged?.lastTransitionTime ?? now;
      return { type, status: "Unknown", reason, message, observedGeneration, lastTransitionTime };
    });
    await events.record(stored, { type: "Warning", reason, message });
    await this.#writeStatus(key, stored, { ...stored.status, observedGeneration, phase: "Invalid", conditions });
  }

  async #writeStatus(key: string, stored: KubernetesObject & { status?: unknown }, status: object): Promise<void> {
    if (isDeepStrictEqual(JSON.parse(JSON.stringify(status)), stored.status)) return;
    const { name, namespace, uid } = stored.metadata;
    const object = { apiVersion: stored.apiVersion, kind: stored.kind, metadata: { name, namespace, uid }, status };
    try {
      await this.#tools.cache.apply(key, this.type, object, "status");
    } catch (error) {
      // The resource was deleted during the pass.
      if (!hasStatus(error, 404, 409)) throw error;
    }
  }
}
