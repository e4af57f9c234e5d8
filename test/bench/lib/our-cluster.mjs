// Three Trawl nodes with every role, each beside a member of etcd, on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { putEtcdOnPath } from "../../support/install-etcd.mjs";
import { serve } from "../../support/serve.mjs";
import { Connection } from "./http.mjs";

export const CLUSTER_NODES = 3;

/** It takes nine ports from `firstPort` on. */
export async function serveCluster({ data, settings, firstPort }) {
  putEtcdOnPath();
  const members = Array.from({ length: CLUSTER_NODES }, (_, i) => ({
    name: `node-${i}`,
    transportPort: firstPort + i,
    clientUrl: `http://127.0.0.1:${firstPort + CLUSTER_NODES + i}`,
    peerUrl: `http://127.0.0.1:${firstPort + 2 * CLUSTER_NODES + i}`,
  }));
  const etcds = members.map(({ name, clientUrl, peerUrl }) => {
    const flags = {
      name,
      "data-dir": join(data, "etcd", name),
      "listen-client-urls": clientUrl,
      "advertise-client-urls": clientUrl,
      "listen-peer-urls": peerUrl,
      "initial-advertise-peer-urls": peerUrl,
      "initial-cluster": members.map((member) => `${member.name}=${member.peerUrl}`).join(),
    };
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    const child = spawn("etcd", args, { stdio: "ignore" });
    return { child, exited: once(child, "close") };
  });
  const started = await Promise.allSettled(
    members.map(({ name, transportPort, clientUrl }, i) =>
      serve({
        data: join(data, "nodes", name),
        settings: {
          "node.name": name,
          "node.host": name,
          "transport.port": transportPort,
          "discovery.seed_hosts": members.map((member) => `127.0.0.1:${member.transportPort}`).join(),
          "etcd.endpoints": [...new Set([clientUrl, ...members.map((member) => member.clientUrl)])].join(),
          ...(i === 0 && { "cluster.found": true }),
          ...settings,
        },
      }),
    ),
  );
  const nodes = started.flatMap(({ value }) => value ?? []);
  async function end() {
    await Promise.all(nodes.map((node) => node.end("SIGKILL")));
    for (const { child } of etcds) child.kill("SIGKILL");
    await Promise.all(etcds.map(({ exited }) => exited));
  }
  try {
    for (const { reason } of started) if (reason) throw reason;
    const connection = new Connection(nodes[0].url);
    const formed = connection.json(
      "GET",
      `/_cluster/health?wait_for_nodes=${CLUSTER_NODES}&timeout=1m&master_timeout=1m`,
    );
    await formed.finally(() => connection.close());
  } catch (error) {
    await end();
    throw error;
  }
  const pids = [...nodes, ...etcds.map(({ child }) => child)].map(({ pid }) => pid);
  return { url: nodes.map(({ url }) => url).join(), pid: pids.join(), end };
}
