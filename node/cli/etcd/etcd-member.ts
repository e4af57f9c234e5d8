/** From a master's settings to the command line of its member of etcd. */
import { spawnSync } from "node:child_process";
import { lookup } from "node:dns/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "../../base/logger.js";
import type { Settings } from "../../base/settings.js";
import { parseBytes } from "../../base/units.js";
import { EtcdGateway } from "../../cluster/etcd/etcd-gateway.js";
import { planEtcdLaunch, type EtcdLaunch, type EtcdSituation } from "../../cluster/etcd/etcd-launch.js";
import type { EtcdMember } from "../../cluster/etcd/etcd-members.js";
import type { TlsCredentials } from "../../transport/web-sockets.js";
import { bindHost, joinAddress } from "../settings/addresses.js";
import { listOf } from "../settings/node-roles.js";
import { followTransportTls, tlsFiles } from "../settings/tls-files.js";
import { UsageError } from "../usage-error.js";
import { MemberData } from "./member-data.js";

const RETRY_MILLIS = 500;

export function requireEtcd(): void {
  if (!spawnSync("etcd", ["--version"]).error) return;
  throw new UsageError(
    [
      "masters keep the cluster's state in etcd, which is not on PATH. Version 3.4 or 3.5 will do:",
      "  Debian, Ubuntu   apt-get install etcd-server",
      "  conda            conda install -c conda-forge etcd",
      "  others           https://github.com/etcd-io/etcd/releases",
      'A single node needs no etcd: run "trawl serve".',
    ].join("\n"),
  );
}

export function describeMember(settings: Settings): Omit<EtcdSituation, "members" | "founding"> {
  const peerUrl = settings["etcd.peer_url"]?.toString();
  const clientUrl = settings["etcd.client_url"]?.toString() ?? listOf(settings["etcd.endpoints"]).at(0);
  if (!peerUrl || !clientUrl) throw new UsageError("a member of etcd needs [etcd.endpoints] and [etcd.peer_url]");
  const listenHost = String(settings["etcd.listen_host"] ?? bindHost(settings, "transport"));
  const listenUrl = (url: URL): string => `${url.protocol}//${joinAddress(listenHost, url.port)}`;
  const data = new MemberData(settings);
  return {
    name: String(settings["node.name"]),
    peerUrl,
    clientUrl,
    listenPeerUrl: listenUrl(new URL(peerUrl)),
    listenClientUrl: listenUrl(new URL(clientUrl)),
    dataDirectory: data.directory,
    quotaBytes: parseBytes(String(settings["etcd.quota"]), "etcd.quota"),
    tls: tlsFiles(settings),
    hasData: data.hasLog,
  };
}

/** The permission to found, together with the members that `etcd.founders` names. */
export function foundingOf(settings: Settings, token: string): EtcdSituation["founding"] {
  const founders = listOf(settings["etcd.founders"]).map((founder) => {
    const [name, peerUrl] = founder.split("=");
    return { name, peerUrl };
  });
  return { token, founders: founders.length > 0 ? founders : undefined };
}

/** Asks every endpoint, because a member founds only if none of them answers. */
export function findMembers(
  endpoints: readonly string[],
  tls?: () => TlsCredentials,
): Promise<EtcdMember[] | undefined> {
  const answers = endpoints.map((endpoint) => {
    const gateway = new EtcdGateway({ endpoints: [endpoint], tls });
    return gateway.listMembers().finally(() => gateway.close());
  });
  return Promise.any(answers).catch(() => undefined);
}

/** A new member looks up its own name, and gives up if it cannot. A pod's name appears some time after the pod. */
async function onceNamed(plan: EtcdLaunch, peerUrl: string): Promise<EtcdLaunch> {
  if (plan.kind === "wait" || plan.kind === "restart") return plan;
  const host = new URL(peerUrl).hostname.replace(/^\[(.*)\]$/, "$1");
  return lookup(host).then(
    () => plan,
    () => ({ kind: "wait", reason: `its name [${host}] does not resolve yet` }),
  );
}

/** Waits until the member may start, and returns etcd's flags. The permission to found may come meanwhile. */
export async function etcdFlags(
  settings: Settings,
  founding: () => EtcdSituation["founding"],
  logger: Logger,
  signal?: AbortSignal,
): Promise<readonly string[]> {
  const member = describeMember(settings);
  const tls = followTransportTls(settings, logger);
  for (let lastReason = ""; ; await sleep(RETRY_MILLIS, undefined, { signal })) {
    const members = member.hasData ? undefined : await findMembers(listOf(settings["etcd.endpoints"]), tls);
    const plan = await onceNamed(planEtcdLaunch({ ...member, members, founding: founding() }), member.peerUrl);
    const fields = { member: member.name, reason: plan.reason };
    if (plan.kind !== "wait") {
      logger.info({ ...fields, plan: plan.kind }, "starting etcd");
      return plan.flags;
    }
    if (plan.reason !== lastReason) logger.warn(fields, "etcd must wait");
    lastReason = plan.reason;
  }
}
