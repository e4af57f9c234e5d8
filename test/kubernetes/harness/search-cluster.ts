import type { PersistentVolumeClaim, Pod, Secret } from "../../../operator/api/kubernetes.js";
import type { Condition } from "../../../operator/api/resource-kind.js";
import type { SearchCluster } from "../../../operator/api/search-cluster.js";
import { BUILT_IN } from "../../../operator/kube/resource-types.js";
import { Workload, type WorkloadOptions } from "../../cluster/harness/workload.js";
import { ClusterClient } from "../../support/cluster-client.js";
import { encode } from "../../support/start-node.js";
import { fromPod, type PodReply, type PodRequest } from "./client-pod.js";
import { api, apply, isReady, kubectl, list, listPods, namespace, report, until } from "./kubernetes.js";

const TYPE = { apiVersion: "trawl.dev/v1alpha1", kind: "SearchCluster", plural: "searchclusters" };

export const MINIMAL_SPEC = { data: { hot: { replicas: 3, storage: { size: "50Gi" } } } };

export function manifest(name: string, spec: object): object {
  return { apiVersion: TYPE.apiVersion, kind: TYPE.kind, metadata: { name }, spec };
}

/** A SearchCluster as its user sees it: through kubectl, and through its Service. */
export class ManagedCluster extends ClusterClient {
  readonly selector: string;
  #login: { readonly authorization: string; readonly ca: string } | undefined;

  constructor(readonly name: string) {
    super([{ name: "the Service", request: (method, path, body) => this.send(method, path, body) }], 0);
    this.selector = `trawl.dev/cluster=${name}`;
  }

  /** A client that does not know the server's authority reads the Secret again. By then it has sent nothing. */
  async send(method: string, path: string, body?: unknown, options: Partial<PodRequest> = {}): Promise<PodReply> {
    const attempt = async (): Promise<PodReply> => {
      const { authorization, ca } = (this.#login ??= await this.#readLogin());
      const text = body === undefined ? undefined : String(encode(body));
      const content = text && { "content-type": "application/json", "content-length": Buffer.byteLength(text) };
      const url = `https://${this.name}.${namespace}.svc:9200${path}`;
      return fromPod({ url, method, body: text, ca, headers: { authorization, ...content }, ...options });
    };
    return attempt().catch((error) => {
      if (!/UNABLE_TO_VERIFY_LEAF_SIGNATURE|CERT_SIGNATURE_FAILURE/.test(error.message)) throw error;
      this.#login = undefined;
      return attempt();
    });
  }

  async #readLogin(): Promise<{ authorization: string; ca: string }> {
    const { username, password, "ca.crt": ca } = await this.secret("admin");
    return { authorization: `Basic ${btoa(`${username}:${password}`)}`, ca };
  }

  async secret(role: string): Promise<Record<string, string>> {
    const secret = await api.get<Secret>(BUILT_IN.Secret, { namespace, name: `${this.name}-${role}` });
    return Object.fromEntries(Object.entries(secret!.data!).map(([key, value]) => [key, atob(value)]));
  }

  read(): Promise<SearchCluster | undefined> {
    return api.get(TYPE, { namespace, name: this.name });
  }

  async condition(type: string): Promise<Condition | undefined> {
    return (await this.read())?.status?.conditions?.find((condition) => condition.type === type);
  }

  pods(tier?: string): Promise<readonly Pod[]> {
    return listPods(this.#selectorOf(tier));
  }

  claims(tier?: string): Promise<readonly PersistentVolumeClaim[]> {
    return list(BUILT_IN.PersistentVolumeClaim, this.#selectorOf(tier));
  }

  #selectorOf(tier?: string): string {
    return tier ? `${this.selector},trawl.dev/tier=${tier}` : this.selector;
  }

  /** Changes when a pod is replaced, or one of its containers restarts. */
  async incarnations(tier?: string): Promise<string[]> {
    return (await this.pods(tier)).map(({ metadata, status }) =>
      [metadata.name, metadata.uid, ...(status?.containerStatuses ?? []).map((each) => each.restartCount)].join(" "),
    );
  }

  /** A merge patch of the spec, in which null removes a field. */
  async change(spec: object): Promise<void> {
    await kubectl("patch", "searchcluster", this.name, "--type=merge", `--patch=${JSON.stringify({ spec })}`);
  }

  /** Waits until the operator has nothing left to do for the present spec, and the nodes agree. */
  override green(): Promise<void> {
    return until(async () => {
      const { metadata, status } = (await this.read())!;
      const holds = (type: string) => status?.conditions?.find((each) => each.type === type)?.status === "True";
      const isSettled = holds("Ready") && !holds("Progressing") && !holds("Degraded");
      if (!isSettled || status?.observedGeneration !== metadata.generation) throw new Error(JSON.stringify(status));
      const pods = await this.pods();
      expect(pods.filter((pod) => !isReady(pod)).map((pod) => pod.metadata.name)).toEqual([]);
      const still = "wait_for_no_relocating_shards=true&wait_for_no_initializing_shards=true";
      await this.ok("GET", `/_cluster/health?timeout=1s&wait_for_status=green&wait_for_nodes=${pods.length}&${still}`);
    });
  }

  async id(): Promise<string> {
    return (await this.ok("GET", "/")).cluster_uuid;
  }

  /** Removes every cluster of the tests with its volumes, as a small machine has room for one. */
  async makeRoom(): Promise<void> {
    await kubectl("delete", "searchclusters", "--all");
    await kubectl("delete", "statefulsets,services", "--selector=trawl.dev/cluster");
    await kubectl("delete", "pods,pvc,secrets", "--selector=trawl.dev/cluster", "--grace-period=1");
    this.#login = undefined;
  }

  async create(spec: object): Promise<void> {
    await this.makeRoom();
    await apply(manifest(this.name, spec));
  }

  /** Uses the cluster that an earlier test has left, if there is one. */
  async ensure(spec: object): Promise<void> {
    if (!(await this.read())) await this.create(spec);
    await this.green();
  }

  /**
   * Runs `job` while clients write and search. Then every copy must hold exactly what they were promised. Resolves to
   * the requests that failed.
   */
  async underLoad(job: (load: Workload) => Promise<void>, settings?: WorkloadOptions["settings"]): Promise<string[]> {
    const load = await Workload.start(this, `load-${Date.now()}`, {
      timeout: "20s",
      pauseMillis: 250,
      // A busy machine may take longer over a restart than the default minute.
      settings: { number_of_shards: 3, "unassigned.node_left.delayed_timeout": "10m", ...settings },
    });
    try {
      await job(load);
      await this.green();
      await load.progress(2);
      await load.verify();
    } finally {
      await load.stop();
      await this.request("DELETE", `/${load.index}`).catch(() => {});
    }
    const acknowledged = [...load.ledger.inserts.values()].filter(({ stored }) => stored).length;
    report(`${acknowledged} acknowledged inserts audited; ${load.failures.length} requests failed`);
    return load.failures;
  }
}

/** The minimal cluster, which most tests share. */
export function sharedCluster(): ManagedCluster {
  const cluster = new ManagedCluster("logs");
  beforeEach(() => cluster.ensure(MINIMAL_SPEC));
  return cluster;
}
