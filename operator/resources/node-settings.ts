/** A node's command line. Nothing in it depends on a count of replicas, so scaling restarts no pod. */
import { DATA_PATH, FILES_PATH } from "../api/pod-template.js";
import { parseQuantity } from "../api/quantity.js";
import { MAX_MASTERS, type SearchCluster, type TierName, type TierSpec } from "../api/search-cluster.js";
import { peerUrl, podHost, podName, PORTS } from "./names.js";
import { nodeFiles } from "./node-files.js";

type Settings = Readonly<Record<string, string | number>>;

const THIS_POD = "$(POD_NAME)";
const MAX_PROCESSORS = 64;

/** Every master that there could be. A name that does not resolve is passed over like a master that is down. */
export function masterHosts(cluster: SearchCluster): string[] {
  return Array.from({ length: MAX_MASTERS }, (_, at) => podHost(cluster, "master", podName(cluster, "master", at)));
}

function common(cluster: SearchCluster, spec: TierSpec): Settings {
  return {
    "cluster.name": cluster.metadata.name,
    "node.name": THIS_POD,
    "node.host": "$(NODE_NAME)",
    "node.processors": Math.min(Math.ceil(parseQuantity(spec.resources.cpu)), MAX_PROCESSORS),
    "path.data": DATA_PATH,
    "network.host": "0.0.0.0",
    // DNS may give a restarted pod's old address for half a minute. The authority signs for this cluster alone.
    "network.publish_host": "$(POD_IP)",
    "transport.ssl.verification_mode": "certificate",
    "transport.ssl.certificate": `${FILES_PATH}/transport/tls.crt`,
    "transport.ssl.key": `${FILES_PATH}/transport/tls.key`,
    "transport.ssl.certificate_authorities": `${FILES_PATH}/transport/ca.crt`,
    "discovery.seed_hosts": masterHosts(cluster)
      .map((host) => `${host}:${PORTS.transport}`)
      .join(","),
    "management.port": PORTS.management,
  };
}

const DATA_NODE: Settings = { "http.enabled": "false", "node.attr_file.zone": `${FILES_PATH}/zone/zone` };

const BY_TIER: Readonly<Record<TierName, (cluster: SearchCluster) => Settings>> = {
  master(cluster) {
    const clientUrl = (host: string): string => `https://${host}:${PORTS.etcd}`;
    const { interval, keep } = cluster.spec.masters.etcdSnapshots;
    return {
      "node.roles": "master",
      "http.enabled": "false",
      "admin.port": PORTS.admin,
      "etcd.endpoints": ["127.0.0.1", ...masterHosts(cluster)].map(clientUrl).join(","),
      "etcd.client_url": clientUrl(podHost(cluster, "master", THIS_POD)),
      "etcd.peer_url": peerUrl(cluster, THIS_POD),
      "etcd.snapshots.interval": interval,
      "etcd.snapshots.keep": keep,
    };
  },
  hot: () => ({ ...DATA_NODE, "node.roles": "data_content,data_hot", "node.attr.box_type": "hot" }),
  warm: () => ({
    ...DATA_NODE,
    "node.roles": "data_warm",
    "node.attr.box_type": "warm",
    "index.codec": "best_compression",
  }),
  coordinator: (cluster) => ({
    "node.roles": "",
    "http.publish_host": podHost(cluster, "coordinator", THIS_POD),
    "http.ssl.certificate": `${FILES_PATH}/http/tls.crt`,
    "http.ssl.key": `${FILES_PATH}/http/tls.key`,
    "security.admin.password_file": `${FILES_PATH}/admin/password`,
    "shutdown.delay": "5s",
  }),
};

/** The kubelet expands `$(NAME)` in arguments, and turns `$$` into `$`. */
function literal(config: Settings = {}): Settings {
  return Object.fromEntries(Object.entries(config).map(([name, value]) => [name, String(value).split("$").join("$$")]));
}

export function nodeArguments(cluster: SearchCluster, tier: TierName, spec: TierSpec): string[] {
  const settings = {
    ...common(cluster, spec),
    ...BY_TIER[tier](cluster),
    ...literal(Object.fromEntries(nodeFiles(cluster, tier).flatMap((file) => Object.entries(file.settings)))),
    ...literal(cluster.spec.config),
    ...literal(spec.config),
  };
  return Object.entries(settings)
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([name, value]) => `-E${name}=${value}`);
}
