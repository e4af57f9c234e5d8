import { eventually } from "./eventually.js";
import type { Reply } from "./start-node.js";

/** A node that serves HTTP. */
export interface Endpoint {
  readonly name: string;
  /** A string or bytes go as they are, an array as NDJSON, anything else as JSON. */
  request(method: string, path: string, body?: unknown, headers?: Record<string, string>): Promise<Reply>;
}

export interface CopyPlace {
  readonly shard: number;
  readonly primary: boolean;
  /** `STARTED`, `INITIALIZING`, `RELOCATING` or `UNASSIGNED`. */
  readonly state: string;
  /** The node's name; for a copy that moves, both nodes'. */
  readonly node: string | null;
}

/** What tests ask of a cluster over HTTP, however it was started. */
export class ClusterClient {
  constructor(
    readonly endpoints: readonly Endpoint[],
    readonly nodeCount: number,
  ) {}

  /** The same cluster, asked through another endpoint. */
  through(name: string): ClusterClient {
    return new ClusterClient(
      this.endpoints.filter((endpoint) => endpoint.name === name),
      this.nodeCount,
    );
  }

  /** To the first endpoint. */
  request(method: string, path: string, body?: unknown, headers?: Record<string, string>): Promise<Reply> {
    return this.endpoints[0].request(method, path, body, headers);
  }

  /** The body of a request that must succeed. */
  async ok(method: string, path: string, body?: unknown): Promise<Reply["body"]> {
    const reply = await this.request(method, path, body);
    if (reply.status >= 300) throw new Error(`${method} ${path}: ${reply.status} ${reply.text}`);
    return reply.body;
  }

  /** Throws unless every endpoint sees every node now, and whatever else `conditions` asks of `_cluster/health`. */
  async expectHealth(conditions = ""): Promise<void> {
    for (const { name } of this.endpoints) {
      await this.through(name).ok("GET", `/_cluster/health?timeout=1s&wait_for_nodes=${this.nodeCount}${conditions}`);
    }
  }

  /** Waits until every node has joined, every copy has started and none moves. */
  green(): Promise<void> {
    const settled = "&wait_for_status=green&wait_for_no_relocating_shards=true&wait_for_no_initializing_shards=true";
    return eventually(() => this.expectHealth(settled), 20);
  }

  /** The name of the elected master, once there is one. */
  master(): Promise<string> {
    return eventually(async () => {
      const state = await this.ok("GET", "/_cluster/state/master_node,nodes");
      return state.nodes[state.master_node].name;
    });
  }

  /** Waits until a master has taken the node in. */
  joined(name: string): Promise<void> {
    return this.#waitForMembership(name, true);
  }

  /** Waits until a master has given the node up. */
  left(name: string): Promise<void> {
    return this.#waitForMembership(name, false);
  }

  async copies(index: string): Promise<CopyPlace[]> {
    const rows: Record<string, string>[] = await this.ok(
      "GET",
      `/_cat/shards/${index}?format=json&h=shard,prirep,state,node`,
    );
    return rows.map(({ shard, prirep, state, node }) => ({
      shard: Number(shard),
      primary: prirep === "p",
      state,
      node,
    }));
  }

  /** The name of the node that has a shard's primary. */
  async primaryNode(index: string, shard = 0): Promise<string> {
    const node = (await this.copies(index)).find((copy) => copy.shard === shard && copy.primary)?.node;
    if (!node) throw new Error(`[${index}][${shard}] has no primary`);
    return node;
  }

  #waitForMembership(name: string, wanted: boolean): Promise<void> {
    return eventually(async () => {
      const { nodes } = await this.ok("GET", "/_cluster/state/nodes");
      const isMember = Object.values<{ name: string }>(nodes).some((node) => node.name === name);
      if (isMember !== wanted) throw new Error(`${name} has not ${wanted ? "joined" : "left"}`);
    });
  }
}
