/** The operator's controllers for contents, between a fake Kubernetes and a real node, on a clock that runs fast. */
import { pino } from "pino";
import type { Content } from "../../operator/api/contents/content-kind.js";
import { API_VERSION } from "../../operator/api/resource-kind.js";
import { SEARCH_CLUSTER } from "../../operator/api/search-cluster.js";
import { systemClock, type Clock } from "../../operator/kube/clock.js";
import { HttpError } from "../../operator/kube/http.js";
import { Informer } from "../../operator/kube/informer.js";
import type { AdminRequest } from "../../operator/kube/node-client.js";
import { keyOf, type ResourceType } from "../../operator/kube/resource-types.js";
import { Contents } from "../../operator/reconcile/contents.js";
import { typeOfKind } from "../../operator/reconcile/controller.js";
import { Events } from "../../operator/reconcile/events.js";
import { Metrics } from "../../operator/reconcile/metrics.js";
import { eventually } from "./eventually.js";
import { FakeKubernetes, type Stored } from "./fake-kubernetes.js";
import type { Requester } from "./secured-node.js";

const SPEED = 100;
const namespace = "shop";

const clock: Clock = {
  now: () => 1.9e12 + clock.elapsed(),
  elapsed: () => performance.now() * SPEED,
  after: (millis, job) => systemClock.after(millis / SPEED, job),
};

export class DeclaredContents {
  readonly kubernetes = new FakeKubernetes(clock.now);
  /** To the node, as "METHOD path". */
  readonly requests: string[] = [];
  readonly #stopped = new AbortController();
  readonly #contents: Contents;

  constructor(admin: Requester) {
    const { api } = this.kubernetes;
    const logger = pino({ level: "silent" });
    const watch = (type: ResourceType, onChange: (key: string) => void): Informer<Content> =>
      new Informer({
        api,
        clock,
        type,
        selection: {},
        ownerOf: (each) => keyOf(each.metadata),
        onChange,
        onError() {},
      });
    const request = async <Reply>({ method, path, body }: AdminRequest): Promise<Reply> => {
      this.requests.push(`${method} ${path}`);
      const reply = await admin(method, path, body);
      if (reply.status >= 300) throw new HttpError(reply.status, reply.body.error?.reason ?? reply.text);
      return reply.body;
    };
    const clusters = watch(typeOfKind(SEARCH_CLUSTER), () => {});
    this.#contents = new Contents({
      tools: { api, clock, logger, metrics: new Metrics(), events: new Events(api, clock, logger) },
      clusterInformers: [clusters],
      concurrency: 4,
      watch,
      connect: async () => ({ request }),
      awaitsSnapshot: () => false,
      mayAct: () => true,
    });
    for (const informer of [clusters, ...this.#contents.informers]) void informer.start(this.#stopped.signal);
  }

  addCluster(name: string, clusterId = `id-of-${name}`): void {
    this.kubernetes.patch({ kind: "SearchCluster", metadata: { namespace, name }, spec: {}, status: { clusterId } });
  }

  /** Creates the resource, or merges this into its spec. */
  apply(kind: string, name: string, spec: object): void {
    this.kubernetes.patch({ apiVersion: API_VERSION, kind, metadata: { namespace, name }, spec });
  }

  get(kind: string, name: string): Stored {
    return this.kubernetes.get(kind, { namespace, name });
  }

  /** Resolves to the status, once it is about the present spec and Ready has this reason. */
  reaches(kind: string, name: string, reason = "Ready"): Promise<Stored> {
    return eventually(() => {
      const { metadata, status } = this.get(kind, name);
      expect(status).toMatchObject({ observedGeneration: metadata.generation, conditions: [{ reason }, {}] });
      return { ...status, message: status.conditions[0].message };
    }, 10);
  }

  delete(kind: string, name: string): Promise<void> {
    this.kubernetes.delete(kind, { namespace, name });
    return eventually(() => expect(this.get(kind, name)).toBeUndefined(), 10);
  }

  /** Resolves when a path has been read twice more, and so a whole pass of its resource has gone by. */
  passOver(path: string): Promise<void> {
    const from = this.requests.length;
    const reads = (): number => this.requests.slice(from).filter((each) => each.startsWith(`GET ${path}`)).length;
    return eventually(() => expect(reads()).toBeGreaterThan(1), 10);
  }

  async stop(): Promise<void> {
    this.#stopped.abort();
    await Promise.all(this.#contents.controllers.map(({ queue }) => queue.stop()));
  }
}
