import { illegalArgument } from "../../base/errors.js";
import type { ClusterOptions } from "../cluster-options.js";
import type { ClusterState } from "../cluster-state.js";
import { readId, writeId } from "../store/id-file.js";

export type ClusterLabel = Pick<ClusterState, "clusterName" | "clusterUuid">;

/** The cluster that this node belongs to: by name from its settings, and by UUID from the first time that it joins. */
export class ClusterIdentity {
  readonly name: string;
  readonly #options: ClusterOptions;
  #uuid: string | undefined;

  constructor(options: ClusterOptions) {
    this.#options = options;
    this.name = String(options.settings["cluster.name"] ?? "trawl");
    this.#uuid = readId(options.disk, options.dataPaths[0], "cluster");
  }

  get uuid(): string | undefined {
    return this.#uuid;
  }

  checkUuid(clusterUuid: string): void {
    if (this.#uuid === undefined || this.#uuid === clusterUuid) return;
    const other = clusterUuid === "" ? "so it cannot found another" : `not to [${clusterUuid}]`;
    throw illegalArgument(
      `the data in [${this.#options.dataPaths.join(", ")}] belongs to cluster [${this.#uuid}], ${other}`,
    );
  }

  /** Throws unless this is the node's cluster. The first one is, for good. */
  pin({ clusterName, clusterUuid }: ClusterLabel): void {
    if (clusterName !== this.name) {
      throw illegalArgument(`this node has [cluster.name] [${this.name}], but the cluster is [${clusterName}]`);
    }
    this.checkUuid(clusterUuid);
    if (this.#uuid !== undefined) return;
    const { disk, dataPaths } = this.#options;
    let failures = 0;
    for (const path of dataPaths) {
      try {
        writeId(disk, path, "cluster", clusterUuid);
      } catch (error) {
        // One disk is enough. The others get the id at the next start.
        if (++failures === dataPaths.length) throw error;
      }
    }
    this.#uuid = clusterUuid;
  }
}
