import type { NodeStatus } from "../../node/http/admin-api.js";
import type { Pod } from "../api/kubernetes.js";
import type { SearchCluster } from "../api/search-cluster.js";
import { AdminClient, readNodeStatus } from "../kube/node-client.js";
import type { Objects } from "../plan/observed.js";
import { podHost, PORTS, secretName, TIER_LABEL } from "../resources/names.js";

/** The ways to a cluster's nodes, for one pass. */
export class ClusterAccess {
  readonly #cluster: SearchCluster;
  readonly #objects: Pick<Objects, "pods" | "secrets">;
  #elected: Promise<AdminClient> | undefined;

  constructor(cluster: SearchCluster, objects: Pick<Objects, "pods" | "secrets">) {
    this.#cluster = cluster;
    this.#objects = objects;
  }

  /** The address of a pod in any other phase may be another's by now. */
  get runningPods(): Pod[] {
    return this.#objects.pods.filter(({ status }) => status?.podIP && status.phase === "Running");
  }

  async statusOf({ metadata, status }: Pod): Promise<NodeStatus> {
    const node = await readNodeStatus({ ip: status!.podIP!, port: PORTS.management });
    if (node.node_name !== metadata.name) throw new Error(`${node.node_name} answers for ${metadata.name}`);
    return node;
  }

  /** The admin port of the master in this pod. */
  adminOf(podName: string): AdminClient {
    const ip = this.runningPods.find(({ metadata }) => metadata.name === podName)?.status?.podIP;
    if (!ip) throw new Error(`${podName} is not running`);
    const name = secretName(this.#cluster, "operator");
    const data = this.#objects.secrets.find(({ metadata }) => metadata.name === name)?.data;
    if (!data) throw new Error(`the Secret ${name} is missing`);
    const [ca, cert, key] = ["ca.crt", "tls.crt", "tls.key"].map((file) => atob(data[file] ?? ""));
    return new AdminClient({ ip, port: PORTS.admin }, podHost(this.#cluster, "master", podName), { ca, cert, key });
  }

  /** The admin port of the elected master. Fails at once if there is none, where a request would wait for one. */
  admin(): Promise<AdminClient> {
    const masters = this.runningPods.filter(({ metadata }) => metadata.labels?.[TIER_LABEL] === "master");
    const claims = (): Promise<AdminClient>[] =>
      masters.map(async (pod) => {
        const { master, node_name: name } = await this.statusOf(pod);
        if (master !== name) throw new Error(`${name} is not the elected master`);
        return this.adminOf(name);
      });
    return (this.#elected ??= Promise.any(claims()).catch(() => Promise.reject(new Error("no master is elected"))));
  }
}
