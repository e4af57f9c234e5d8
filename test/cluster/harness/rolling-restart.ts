import { setTimeout as sleep } from "node:timers/promises";
import type { ClusterClient } from "../../support/cluster-client.js";
import { eventually } from "../../support/eventually.js";
import type { TestCluster } from "../../support/start-cluster.js";
import type { Workload } from "./workload.js";

export interface RollingRestart {
  /** By node: from the start of its process until the cluster was green with it. */
  readonly millisToSync: ReadonlyMap<string, number>;
  /** Copies that were seen, at any time, on a node that did not have that shard before. */
  readonly moves: readonly string[];
}

/** Waits until the master says that the node may stop. */
function mayStop(cluster: ClusterClient, name: string): Promise<void> {
  return eventually(async () => {
    const answer = await cluster.ok("GET", `/_cluster/nodes/${name}/_may_stop`);
    if (answer.may_stop !== true) throw new Error(`${name} may not stop: ${JSON.stringify(answer)}`);
  });
}

async function placesOf(cluster: ClusterClient, index: string): Promise<string[]> {
  return (await cluster.copies(index)).flatMap(({ shard, node }) => (node ? [`shard ${shard} on ${node}`] : []));
}

/** Restarts each node in turn, and a master's etcd with it, as an operator would. It takes two coordinators. */
export async function rollingRestart(cluster: TestCluster, workload: Workload): Promise<RollingRestart> {
  const before = await placesOf(cluster, workload.index);
  const moves = new Set<string>();
  const millisToSync = new Map<string, number>();

  async function restart(name: string, witness: ClusterClient): Promise<void> {
    const processes = [cluster.node(name), ...(name.startsWith("master") ? [cluster.etcd(name)] : [])];
    await mayStop(witness, name);
    for (const each of processes) await each.stop();
    await witness.left(name);
    // So that the node has writes to catch up on.
    await workload.progress();
    const startedAt = performance.now();
    await Promise.all(processes.map((each) => each.start()));
    await cluster.green();
    await cluster.etcdHealthy();
    millisToSync.set(name, performance.now() - startedAt);
  }

  async function watchForMoves(witness: ClusterClient, restarted: Promise<void>): Promise<void> {
    for (let done = false; !done;) {
      done = await Promise.race([restarted.then(() => true), sleep(100, false)]);
      for (const place of await placesOf(witness, workload.index)) if (!before.includes(place)) moves.add(place);
    }
  }

  for (const name of cluster.nodeNames) {
    const witness = cluster.through(cluster.endpoints.find((endpoint) => endpoint.name !== name)!.name);
    const restarted = workload.avoiding(name, () => restart(name, witness));
    await Promise.all([restarted, watchForMoves(witness, restarted)]);
  }
  return { millisToSync, moves: [...moves] };
}
