import type { Clock } from "../base/clock.js";
import type { Disk } from "../base/disk.js";
import type { Logger } from "../base/logger.js";
import type { Settings } from "../base/settings.js";
import type { Transport } from "../transport/transport.js";
import type { DiskUsage } from "./change.js";
import type { NodeInfo } from "./cluster-state.js";
import type { EtcdMembers } from "./etcd/etcd-members.js";
import type { KeyValueStore } from "./etcd/key-value-store.js";
import type { StateStore } from "./store/state-store.js";

/** All that a node's part in the cluster takes from outside. */
export interface ClusterOptions {
  readonly node: NodeInfo;
  readonly settings: Settings;
  readonly transport: Transport;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly newId: () => string;
  readonly disk: Disk;
  /** At least one. Each gets the cluster's id. */
  readonly dataPaths: readonly string[];
  /** Nothing if it is not known. */
  readonly diskUsage?: () => DiskUsage | Promise<DiskUsage | undefined>;
  /** Why this node should not be trusted with shards, if the watchdog has found a reason. */
  readonly sickness?: () => string | undefined;
  /** Makes this a single node: its own master, without an election. */
  readonly store?: StateStore;
  /** Lets this node stand for election. With neither store, it only joins. */
  readonly keyValueStore?: KeyValueStore;
  readonly etcdMembers?: EtcdMembers;
}
