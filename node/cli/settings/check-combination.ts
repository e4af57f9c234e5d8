/** Rules about settings that are each valid, but not together. */
import type { Settings } from "../../base/settings.js";
import { bindHost, isClustered, isLoopback, isWildcard, publishHost } from "./addresses.js";
import { ATTRIBUTE_FILE_PREFIX, ATTRIBUTE_PREFIX, holdsData, listOf, nodeRoles } from "./node-roles.js";
import { UsageError } from "../usage-error.js";

/** Says what is wrong, if anything is. */
type Rule = (settings: Settings) => string | undefined;

const TLS_SETTINGS = ["transport.ssl.certificate", "transport.ssl.key", "transport.ssl.certificate_authorities"];
const ETCD_URL_SETTINGS = ["etcd.endpoints", "etcd.client_url", "etcd.peer_url", "etcd.founders"];

const usesTls = (settings: Settings): boolean => TLS_SETTINGS.some((name) => name in settings);

function etcdUrls(settings: Settings): { name: string; url: URL }[] {
  return ETCD_URL_SETTINGS.flatMap((name) =>
    listOf(settings[name]).map((item) => ({ name, url: new URL(item.slice(item.indexOf("=") + 1)) })),
  );
}

const olderRolesAgree: Rule = (settings) => {
  const roles = nodeRoles(settings);
  const implied = { "node.master": roles.includes("master"), "node.data": holdsData(roles) };
  const clash = Object.entries(implied).find(([name, has]) => name in settings && settings[name] !== String(has));
  return clash && `setting [${clash[0]}] contradicts [node.roles]: give only one of them`;
};

const singleNodeDoesItAll: Rule = (settings) => {
  const roles = nodeRoles(settings);
  const needsOthers = "cluster.found" in settings || settings["discovery.type"] === "multi-node";
  if (needsOthers) return "a node of a cluster needs [discovery.seed_hosts], and a master [etcd.endpoints]";
  if (roles.includes("master") && holdsData(roles)) return undefined;
  return "a single node must have the roles [master] and [data]: see [node.roles], [node.master] and [node.data], or give [discovery.seed_hosts] to join a cluster";
};

const notSingleNode: Rule = (settings) =>
  settings["discovery.type"] === "single-node"
    ? "[discovery.type: single-node] rules out [discovery.seed_hosts] and [etcd.endpoints]"
    : undefined;

const onlyMastersUseEtcd: Rule = (settings) => {
  const hasEtcd = listOf(settings["etcd.endpoints"]).length > 0;
  if (nodeRoles(settings).includes("master")) {
    return hasEtcd ? undefined : "a master needs [etcd.endpoints]: give them, or leave [master] out of [node.roles]";
  }
  const forMasters = hasEtcd ? "etcd.endpoints" : "cluster.found";
  return forMasters in settings ? `setting [${forMasters}] is only for a node with the role [master]` : undefined;
};

const tlsIsComplete: Rule = (settings) => {
  const missing = TLS_SETTINGS.filter((name) => !(name in settings));
  return usesTls(settings) && missing.length > 0 ? `mutual TLS also needs [${missing.join("], [")}]` : undefined;
};

const plainTextStaysOnLoopback: Rule = (settings) => {
  if (usesTls(settings)) return undefined;
  const hosts = [
    bindHost(settings, "transport"),
    publishHost(settings, "transport"),
    ...listOf(settings["discovery.seed_hosts"]).map((seed) => new URL(`http://${seed}`).hostname),
    ...etcdUrls(settings).map(({ url }) => url.hostname),
    ...listOf(settings["etcd.listen_host"]),
  ];
  const exposed = hosts.find((host) => !isLoopback(host));
  return (
    exposed && `[${exposed}] is not a loopback address, so nodes need mutual TLS: give [${TLS_SETTINGS.join("], [")}]`
  );
};

const etcdSharesTheTls: Rule = (settings) => {
  const wanted = usesTls(settings) ? "https" : "http";
  const wrong = etcdUrls(settings).find(({ url }) => url.protocol !== `${wanted}:`);
  return wrong && `setting [${wrong.name}] must use ${wanted}: etcd has TLS exactly when [transport.ssl.*] are given`;
};

const peersCanReachIt: Rule = (settings) =>
  isWildcard(publishHost(settings, "transport"))
    ? "a node that listens on every address needs [network.publish_host], the one at which other nodes reach it"
    : undefined;

const httpTlsIsComplete: Rule = (settings) =>
  "http.ssl.certificate" in settings === "http.ssl.key" in settings
    ? undefined
    : "TLS for HTTP needs both [http.ssl.certificate] and [http.ssl.key]";

const adminPortIsGuarded: Rule = (settings) =>
  "admin.port" in settings && !("etcd.endpoints" in settings && usesTls(settings))
    ? "setting [admin.port] is only for a master that has [etcd.endpoints] and [transport.ssl.*]"
    : undefined;

const attributesHaveOneSource: Rule = (settings) => {
  const twice = Object.keys(settings)
    .filter((name) => name.startsWith(ATTRIBUTE_FILE_PREFIX))
    .map((name) => name.slice(ATTRIBUTE_FILE_PREFIX.length))
    .find((attribute) => ATTRIBUTE_PREFIX + attribute in settings);
  return twice && `give only one of [${ATTRIBUTE_PREFIX}${twice}] and [${ATTRIBUTE_FILE_PREFIX}${twice}]`;
};

const COMMON_RULES = [olderRolesAgree, httpTlsIsComplete, adminPortIsGuarded, attributesHaveOneSource];
const SINGLE_NODE_RULES = [...COMMON_RULES, singleNodeDoesItAll];
const CLUSTER_RULES = [
  ...COMMON_RULES,
  notSingleNode,
  onlyMastersUseEtcd,
  tlsIsComplete,
  plainTextStaysOnLoopback,
  etcdSharesTheTls,
  peersCanReachIt,
];

export function checkCombination(settings: Settings): void {
  for (const rule of isClustered(settings) ? CLUSTER_RULES : SINGLE_NODE_RULES) {
    const problem = rule(settings);
    if (problem !== undefined) throw new UsageError(problem);
  }
}
