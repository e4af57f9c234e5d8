import { SEARCH_CLUSTER, type SearchCluster } from "../api/search-cluster.js";
import type { SearchClusterSpec, SearchClusterStatus } from "../api/search-cluster.js";
import { hasStatus, messageOf } from "../kube/http.js";
import { plan } from "../plan/plan.js";
import { statusOf } from "../plan/status.js";
import type { Plan, Step } from "../plan/step.js";
import { applyStep, type StepContext } from "./apply-step.js";
import type { ControllerTools, Outcome, Reconciler } from "./controller.js";
import { Observer, type Surroundings } from "./observe.js";

/** Kubernetes tells us of its changes, but a cluster's nodes have to be asked. */
const AGAIN_MILLIS = { acted: 0, waiting: 500, stalled: 3000, settled: 10_000 };

interface Memory {
  readonly observer: Observer;
  lastSteps: string;
}

interface Applied {
  readonly succeeded: number;
  readonly failures: { readonly step: Step; readonly error: string }[];
}

/** Observes a SearchCluster, plans, and applies the steps. Nothing that it remembers between passes decides a step. */
export class ClusterReconciler implements Reconciler<SearchClusterSpec, SearchClusterStatus> {
  readonly kind = SEARCH_CLUSTER;
  readonly #tools: ControllerTools;
  readonly #surroundings: Surroundings;
  readonly #mayAct: () => boolean;
  readonly #memories = new Map<string, Memory>();

  constructor(tools: ControllerTools, surroundings: Surroundings, mayAct: () => boolean) {
    this.#tools = tools;
    this.#surroundings = surroundings;
    this.#mayAct = mayAct;
  }

  async reconcile(cluster: SearchCluster, key: string): Promise<Outcome<SearchClusterStatus>> {
    const { api, cache, events } = this.#tools;
    const memory = this.#memoryOf(key);
    const { observed, access } = await memory.observer.observe(cluster);
    const planned = plan(observed);
    const context = { owner: key, observed, api, cache, access };
    const applied = await this.#apply(cluster, planned.steps, context);
    for (const { reason, message, stalled } of planned.waits) {
      await events.record(cluster, { type: stalled ? "Warning" : "Normal", reason, message, isProgress: true });
    }

    // Steps that succeed and change nothing must not be repeated in a tight loop.
    const steps = planned.steps.map(({ message }) => message).join("\n");
    const isRepeat = steps === memory.lastSteps;
    memory.lastSteps = steps;
    return {
      result: resultOf(planned, applied),
      status: statusOf(observed, planned, applied.failures),
      againMillis: applied.succeeded > 0 && !isRepeat ? AGAIN_MILLIS.acted : pauseMillis(planned, applied),
    };
  }

  forget(key: string): void {
    this.#memories.delete(key);
  }

  async #apply(cluster: SearchCluster, steps: readonly Step[], context: StepContext): Promise<Applied> {
    const { events, metrics, logger } = this.#tools;
    const failures: Applied["failures"] = [];
    let succeeded = 0;
    for (const step of steps) {
      if (!this.#mayAct()) break;
      const { kind, reason, message } = step;
      try {
        await applyStep(step, context);
        succeeded++;
        metrics.steps.inc({ step: kind, result: "ok" });
        if (!reason.startsWith("Recording")) await events.record(cluster, { type: "Normal", reason, message });
      } catch (thrown) {
        const error = messageOf(thrown);
        // What the pass saw has changed since, or etcd is not ready for this step yet.
        if (hasStatus(thrown, 404, 409)) {
          logger.debug({ resource: context.owner, reason, error }, "a step has to be planned again");
          continue;
        }
        failures.push({ step, error });
        metrics.steps.inc({ step: kind, result: "error" });
        await events.record(cluster, { type: "Warning", reason, message: `${message}: ${error}`, isProgress: true });
      }
    }
    return { succeeded, failures };
  }

  #memoryOf(key: string): Memory {
    if (!this.#memories.has(key)) {
      this.#memories.set(key, { observer: new Observer(key, this.#tools, this.#surroundings), lastSteps: "" });
    }
    return this.#memories.get(key)!;
  }
}

function resultOf({ steps, waits }: Plan, { succeeded, failures }: Applied): Outcome<unknown>["result"] {
  if (failures.length > 0) return "error";
  if (succeeded > 0) return "acted";
  return steps.length + waits.length > 0 ? "waiting" : "done";
}

function pauseMillis({ steps, waits }: Plan, { failures }: Applied): number {
  if (steps.length + waits.length === 0) return AGAIN_MILLIS.settled;
  const isStalled = failures.length === steps.length && waits.every(({ stalled }) => stalled);
  return isStalled ? AGAIN_MILLIS.stalled : AGAIN_MILLIS.waiting;
}
