/** Which nodes a local cluster has, and the settings of each. */
import { join } from "node:path";
import type { Settings } from "../../base/settings.js";
import { parseAssignment } from "../settings/load-settings.js";
import { UsageError } from "../usage-error.js";

export interface Counts {
  readonly masters: number;
  readonly hot: number;
  readonly warm: number;
  readonly coordinators: number;
}

export interface LocalClusterOptions extends Partial<Counts> {
  readonly dir: string;
  readonly port: number;
  /** Each as `name=value`. */
  readonly setting?: readonly string[];
}

export interface ClusterShape extends Counts {
  readonly port: number;
  readonly setting: readonly string[];
  /** The id of the first master's data directory, which alone may found the cluster. */
  readonly founderId: string;
}

export type NodeKind = "master" | "hot" | "warm" | "coordinator";

export interface LocalNode {
  readonly kind: NodeKind;
  readonly name: string;
  readonly home: string;
  readonly settings: Settings;
  /** Its member of etcd has two of them. */
  readonly ports: readonly number[];
}

export const HOST = "127.0.0.1";

/** From the first port. The ranges are fixed, so that adding nodes of one kind moves no port of another. */
const PORT_OFFSETS = { http: 0, coordinator: 10, master: 20, etcdClient: 30, etcdPeer: 40, hot: 50, warm: 80 };

const ROLES: Record<NodeKind, Settings> = {
  master: { "node.roles": ["master"] },
  hot: { "node.roles": ["data_content", "data_hot"], "node.attr.box_type": "hot" },
  warm: { "node.roles": ["data_warm"], "node.attr.box_type": "warm", "index.codec": "best_compression" },
  coordinator: { "node.roles": [] },
};

/** What sets the nodes apart, or ties them together. */
const RESERVED_SETTING =
  /^(node\.(name|roles|master|data|pidfile)|path\.data|cluster\.found|discovery\.seed_hosts|(http|transport)\.port|http\.(enabled|ssl\..*)|etcd\..*)$/;

export function dataPathOf(directory: string, name: string): string {
  return join(directory, name, "data");
}

function range(length: number): number[] {
  return Array.from({ length }, (_, i) => i);
}

export function layOut(directory: string, shape: ClusterShape, processors: number): LocalNode[] {
  const shared = Object.fromEntries(shape.setting.map(parseAssignment));
  const reserved = Object.keys(shared).find((name) => RESERVED_SETTING.test(name));
  if (reserved) throw new UsageError(`-E cannot set [${reserved}]: this command chooses it for each node`);
  const portOf = (use: keyof typeof PORT_OFFSETS, i: number): number => shape.port + PORT_OFFSETS[use] + i;
  const etcdUrl = (use: "etcdClient" | "etcdPeer", i: number): string =>
    `${"transport.ssl.certificate" in shared ? "https" : "http"}://${HOST}:${portOf(use, i)}`;
  const masters = range(shape.masters);

  const masterSettings = (i: number, home: string): Settings => ({
    ...(i === 0 && { "cluster.found": shape.founderId }),
    "etcd.endpoints": masters.map((step) => etcdUrl("etcdClient", (i + step) % shape.masters)),
    "etcd.peer_url": etcdUrl("etcdPeer", i),
    "etcd.founders": masters.map((other) => `master-${other}=${etcdUrl("etcdPeer", other)}`),
    "etcd.pidfile": join(home, "etcd.pid"),
  });

  const node = (kind: NodeKind, i: number): LocalNode => {
    const name = `${kind}-${i}`;
    const home = join(directory, name);
    const settings: Settings = {
      "node.name": name,
      "node.host": name,
      ...ROLES[kind],
      "node.processors": String(processors),
      "node.pidfile": join(home, "pid"),
      "path.data": dataPathOf(directory, name),
      ...(kind === "coordinator" ? { "http.port": String(portOf("http", i)) } : { "http.enabled": "false" }),
      "transport.port": String(portOf(kind, i)),
      "discovery.seed_hosts": masters.map((master) => `${HOST}:${portOf("master", master)}`),
      ...(kind === "master" && masterSettings(i, home)),
      ...shared,
    };
    const extra = { master: ["etcdClient", "etcdPeer"], coordinator: ["http"], hot: [], warm: [] } as const;
    return { kind, name, home, settings, ports: [kind, ...extra[kind]].map((use) => portOf(use, i)) };
  };

  return [
    ...masters.map((i) => node("master", i)),
    ...range(shape.hot).map((i) => node("hot", i)),
    ...range(shape.warm).map((i) => node("warm", i)),
    ...range(shape.coordinators).map((i) => node("coordinator", i)),
  ];
}
