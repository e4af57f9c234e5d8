import { localDisk } from "../../base/local-disk.js";
import type { Settings } from "../../base/settings.js";
import type { ClusterView } from "../../cluster/cluster-state.js";
import { readId } from "../../cluster/store/id-file.js";
import { trawlVersion } from "../../coordinator/admin/trawl-version.js";
import type { NodeStatus } from "../../http/admin-api.js";
import { firstDataPath } from "../settings/data-paths.js";
import { digestOf, type NodeTls } from "../settings/tls-files.js";
import type { LocalMaster } from "./local-master.js";

export interface HealthSources {
  readonly settings: Settings;
  readonly nodeId: string;
  readonly tls: NodeTls;
  readonly master: LocalMaster | undefined;
  /** Why the process should be restarted, if it should. It never depends on another process. */
  readonly sickness: () => string | undefined;
}

/** How the node is doing, from before it is assembled until it has stopped. */
export class NodeHealth {
  isStopping = false;
  #cluster: ClusterView | undefined;
  #hasJoined = false;

  constructor(readonly sources: HealthSources) {}

  follow(cluster: ClusterView): void {
    this.#cluster = cluster;
    const note = (): void => void (this.#hasJoined ||= this.#electedMaster !== undefined);
    cluster.onChange(note);
    note();
  }

  /** A node that has lost its master stays ready, because it still serves reads. */
  async whyUnready(): Promise<string | undefined> {
    if (this.isStopping) return "the node is stopping";
    if (!this.#hasJoined) return "the node has not joined its cluster yet";
    if (!this.sources.master) return undefined;
    if (this.#electedMaster === undefined) return "the node knows of no elected master";
    return this.sources.master.checkServing().then(
      () => undefined,
      (error: Error) => `its member of etcd does not serve: ${error.message}`,
    );
  }

  async status(): Promise<NodeStatus> {
    const { settings, nodeId, tls, master } = this.sources;
    const etcd = await master?.status();
    const [transport, http] = [tls.transport?.(), tls.http?.()];
    return {
      node_id: nodeId,
      node_name: String(settings["node.name"]),
      version: trawlVersion(),
      cluster_uuid: readId(localDisk, firstDataPath(settings), "cluster") ?? null,
      master: this.#electedMaster ?? null,
      tls: {
        certificate: transport && digestOf(transport.cert),
        authorities: transport && digestOf(transport.ca),
        http_certificate: http && digestOf(http.cert),
      },
      etcd,
    };
  }

  get #electedMaster(): string | undefined {
    const state = this.#cluster?.state;
    return state?.nodes.has(this.sources.nodeId) ? state.nodes.get(state.masterNodeId ?? "")?.name : undefined;
  }
}
