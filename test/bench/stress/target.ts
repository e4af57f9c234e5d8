import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createAuthority } from "../../support/certificates.js";
import { putEtcdOnPath } from "../../support/install-etcd.mjs";
import { startCluster } from "../../support/start-cluster.js";
import { startNode } from "../../support/start-node.js";
import { Client, type Access } from "./client.js";

export const LIMIT_MIB = 512;
const SETTINGS = { "memory.limit": `${LIMIT_MIB}mb`, "cluster.routing.allocation.disk.threshold_enabled": "false" };

export interface Target {
  readonly access: Access;
  /** By node: the most resident memory since the last call, in MiB. */
  peaks(): Promise<Map<string, number>>;
  /** SIGKILL and a new start on the same data, where the benchmark can do that. */
  crash?(): Promise<void>;
  close(): Promise<void>;
}

function takePeak(pid: number): number {
  const kib = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]);
  // This makes the kernel start its high-water mark again.
  writeFileSync(`/proc/${pid}/clear_refs`, "5");
  return kib / 1024;
}

export async function singleNode(): Promise<Target> {
  let node = await startNode({ settings: SETTINGS });
  const { data, url } = node;
  let beforeCrash = 0;
  return {
    access: { urls: [url] },
    async peaks() {
      const peak = Math.max(beforeCrash, takePeak(node.pid));
      beforeCrash = 0;
      return new Map([["node", peak]]);
    },
    async crash() {
      beforeCrash = takePeak(node.pid);
      await node.kill();
      node = await startNode({ data, settings: SETTINGS });
      Object.assign(this.access.urls, [node.url]);
    },
    async close() {
      await node.kill();
      rmSync(data, { recursive: true, force: true });
    },
  };
}

/** Two coordinators, so that they can flood a data node between them. Nodes talk over TLS, which takes more memory. */
export async function localCluster(): Promise<Target> {
  putEtcdOnPath();
  const certificates = mkdtempSync(join(tmpdir(), "trawl-stress-"));
  const settings = { ...SETTINGS, ...(await (await createAuthority()).writeSettings(certificates)) };
  const cluster = await startCluster({ masters: 1, hot: 2, coordinators: 2, settings });
  const pidOf = (name: string): number => Number(readFileSync(join(cluster.directory, name, "pid"), "utf8"));
  return {
    access: { urls: cluster.urls },
    peaks: async () => new Map(cluster.nodeNames.map((name) => [name, takePeak(pidOf(name))])),
    close: () => cluster.close().finally(() => rmSync(certificates, { recursive: true })),
  };
}

/** Its nodes report their own peaks, which are since they started. One that has restarted counts as over any limit. */
export function runningCluster(access: Access): Target {
  const client = new Client(access);
  const uptimes = new Map<string, number>();
  return {
    access,
    async peaks() {
      const { nodes } = await client.ok("GET", "/_nodes/stats/process,jvm");
      const peaks = new Map([...uptimes.keys()].map((name) => [name, Infinity]));
      for (const { name, process, jvm } of Object.values<ReturnType<typeof JSON.parse>>(nodes)) {
        const hasRestarted = jvm.uptime_in_millis < (uptimes.get(name) ?? 0);
        uptimes.set(name, jvm.uptime_in_millis);
        peaks.set(name, hasRestarted ? Infinity : process.mem.peak_resident_in_bytes / 2 ** 20);
      }
      return peaks;
    },
    close: async () => client.close(),
  };
}
