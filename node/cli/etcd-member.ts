/** From a master's settings to the command line of its member of etcd. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { localDisk } from "../base/local-disk.js";
import type { Logger } from "../base/logger.js";
import type { Settings } from "../base/settings.js";
import { EtcdGateway } from "../cluster/etcd/etcd-gateway.js";
import { planEtcdLaunch, type EtcdSituation } from "../cluster/etcd/etcd-launch.js";
import type { EtcdMember } from "../cluster/etcd/etcd-members.js";
import type { TlsCredentials } from "../transport/web-sockets.js";
import { bindHost, joinAddress } from "./addresses.js";
import { listOf } from "./node-roles.js";
import { followTlsFiles, tlsFiles } from "./tls-files.js";
import { UsageError } from "./usage-error.js";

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

function describeMember(settings: Settings): Omit<EtcdSituation, "members" | "founding"> {
  const peerUrl = settings["etcd.peer_url"]?.toString();
  const clientUrl = settings["etcd.client_url"]?.toString() ?? listOf(settings["etcd.endpoints"]).at(0);
  if (!peerUrl || !clientUrl) throw new UsageError("a member of etcd needs [etcd.endpoints] and [etcd.peer_url]");
  const listenHost = String(settings["etcd.listen_host"] ?? bindHost(settings, "transport"));
  const listenUrl = (url: URL): string => `${url.protocol}//${joinAddress(listenHost, url.port)}`;
  const dataDirectory = String(settings["etcd.data_dir"] ?? join(String(settings["path.data"]), "etcd"));
  return {
    name: String(settings["node.name"]),
    peerUrl,
    clientUrl,
    listenPeerUrl: listenUrl(new URL(peerUrl)),
    listenClientUrl: listenUrl(new URL(clientUrl)),
    dataDirectory,
    tls: tlsFiles(settings),
    hasData: localDisk.list(join(dataDirectory, "member", "wal")).length > 0,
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
function findMembers(endpoints: readonly string[], tls?: () => TlsCredentials): Promise<EtcdMember[] | undefined> {
  const answers = endpoints.map((endpoint) => {
    const gateway = new EtcdGateway({ endpoints: [endpoint], tls });
    return gateway.listMembers().finally(() => gateway.close());
  });
  return Promise.any(answers).catch(() => undefined);
}

/** Waits until the member may start, and returns etcd's flags. */
export async function etcdFlags(
  settings: Settings,
  founding: EtcdSituation["founding"],
  logger: Logger,
): Promise<readonly string[]> {
  const member = describeMember(settings);
  const tls = member.tls && followTlsFiles(member.tls, logger);
  for (let lastReason = ""; ; await sleep(RETRY_MILLIS)) {
    const members = member.hasData ? undefined : await findMembers(listOf(settings["etcd.endpoints"]), tls);
    const plan = planEtcdLaunch({ ...member, members, founding });
    const fields = { member: member.name, reason: plan.reason };
    if (plan.kind !== "wait") {
      logger.info({ ...fields, plan: plan.kind }, "starting etcd");
      return plan.flags;
    }
    if (plan.reason !== lastReason) logger.warn(fields, "etcd must wait");
    lastReason = plan.reason;
  }
}
