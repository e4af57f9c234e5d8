import { localDisk as disk } from "../../base/local-disk.js";
import type { Settings } from "../../base/settings.js";
import { EtcdGateway } from "../../cluster/etcd/etcd-gateway.js";
import { maintainMember, type MemberMaintenance } from "../../cluster/etcd/etcd-maintenance.js";
import { mayFound, permitFounding } from "../../cluster/membership/founding.js";
import type { NodeStatus } from "../../http/admin-api.js";
import type { EtcdOrder, EtcdOutcome, ThisMaster } from "../../http/routes/cluster/this-master.js";
import type { TlsCredentials } from "../../transport/web-sockets.js";
import { firstDataPath } from "../settings/data-paths.js";
import { askControl } from "../etcd/control-socket.js";
import { MemberData } from "../etcd/member-data.js";
import { listSnapshots } from "../etcd/snapshots.js";
import { listOf } from "../settings/node-roles.js";

const STATUS_MILLIS = 1000;

/** A master node's view of its own volume and its own member of etcd. */
export class LocalMaster implements ThisMaster {
  readonly member: MemberMaintenance;
  readonly #gateway: EtcdGateway;
  readonly #dataPath: string;

  constructor(
    private readonly settings: Settings,
    private readonly nodeId: string,
    tls: (() => TlsCredentials) | undefined,
  ) {
    const endpoints = listOf(settings["etcd.client_url"] ?? settings["etcd.endpoints"]).slice(0, 1);
    this.#gateway = new EtcdGateway({ endpoints, tls });
    this.member = maintainMember({ endpoints, tls });
    this.#dataPath = firstDataPath(settings);
  }

  permitFounding(nodeId: string): void {
    permitFounding(nodeId, disk, this.#dataPath);
  }

  orderEtcd(order: EtcdOrder): Promise<EtcdOutcome> {
    return askControl(this.#dataPath, order);
  }

  /** Rejects unless the member answers a read that needs a majority. */
  async checkServing(): Promise<void> {
    await this.#gateway.get("\0");
  }

  async status(): Promise<NodeStatus["etcd"]> {
    const timeout = AbortSignal.timeout(STATUS_MILLIS);
    const running = await askControl(this.#dataPath, { kind: "status" }, timeout).catch(() => undefined);
    const data = new MemberData(this.settings);
    // Read before the log is looked for, so that a finished order is never shown with the data from before it.
    const lastOrder = data.appliedOrders.at(-1);
    return {
      has_data: data.hasLog,
      may_found: mayFound(this.settings, this.nodeId, disk, this.#dataPath),
      authorities: running?.authorities ?? null,
      snapshots: listSnapshots(this.settings),
      restore_id: lastOrder ?? null,
    };
  }

  close(): void {
    this.#gateway.close();
    this.member.close();
  }
}
