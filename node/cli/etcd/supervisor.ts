import { existsSync } from "node:fs";
import { TrawlError } from "../../base/errors.js";
import type { Logger } from "../../base/logger.js";
import type { Settings } from "../../base/settings.js";
import { EtcdGateway } from "../../cluster/etcd/etcd-gateway.js";
import type { TlsCredentials } from "../../transport/web-sockets.js";
import { listOf } from "../settings/node-roles.js";
import type { ControlAnswer, ControlRequest } from "./control-socket.js";
import { describeMember, findMembers } from "./etcd-member.js";
import { EtcdProcess } from "./etcd-process.js";
import { MemberData } from "./member-data.js";
import { findSnapshot, takeSnapshot } from "./snapshots.js";

const conflict = (reason: string): TrawlError => new TrawlError(409, "illegal_state_exception", reason);

/** Runs a master's member of etcd, and carries out the orders about it, one at a time. */
export class Supervisor {
  /** The exit status, if etcd ends for good without being told to. */
  readonly failed: Promise<number>;
  readonly #data: MemberData;
  #fail!: (status: Promise<number>) => void;
  #etcd: EtcdProcess | undefined;
  #lastOrder: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(
    private readonly settings: Settings,
    private readonly tls: (() => TlsCredentials) | undefined,
    private readonly logger: Logger,
  ) {
    this.#data = new MemberData(settings);
    this.failed = new Promise((resolve) => (this.#fail = resolve));
  }

  start(): void {
    if (this.#isClosed) return;
    this.#data.settle();
    // Where orders can come, a member whose etcd cannot run must still be there to take them.
    const etcd = (this.#etcd = new EtcdProcess(this.settings, this.logger, "admin.port" in this.settings));
    const onEnd = (): void => void (etcd.wasStopped || this.#fail(etcd.ended));
    etcd.ended.then(onEnd, onEnd);
  }

  async stop(): Promise<number> {
    this.#isClosed = true;
    const [status = 0] = await Promise.all([this.#etcd?.stop(), this.#lastOrder]);
    return status;
  }

  handle(request: ControlRequest): Promise<ControlAnswer> {
    if (request.kind === "status") return Promise.resolve({ authorities: this.#etcd?.authorities });
    const outcome = this.#lastOrder.then(async () => {
      if (request.kind === "snapshot") return { snapshot: await this.#snapshot() };
      if (request.kind === "restart") await this.#whileStopped(request, () => Promise.resolve());
      else if (this.#data.appliedOrders.includes(request.id)) return {};
      else if (request.kind === "restore") await this.#restore(request);
      else await this.#whileStopped(request, () => this.#data.reset(request.id));
      return {};
    });
    this.#lastOrder = outcome.catch(() => undefined);
    return outcome;
  }

  async #snapshot(): Promise<string> {
    const { clientUrl } = describeMember(this.settings);
    // etcdctl would wait for a member that does not answer, and every other order behind it.
    if (!this.#etcd?.isRunning || !(await findMembers([clientUrl], this.tls))) {
      throw new TrawlError(503, "etcd_exception", "this master's member of etcd does not answer");
    }
    const snapshot = await takeSnapshot(this.settings, clientUrl);
    this.logger.info({ snapshot }, "took a snapshot of etcd");
    return snapshot;
  }

  async #restore(order: { readonly id: string; readonly snapshot?: string }): Promise<void> {
    const member = describeMember(this.settings);
    const file = order.snapshot === undefined ? undefined : findSnapshot(this.settings, order.snapshot);
    if (file === undefined && !existsSync(this.#data.database)) {
      throw conflict("this master's member of etcd has no database: name a [snapshot], or restore another master");
    }
    if (await this.#othersHaveQuorum(member.peerUrl)) {
      throw conflict("the other members of etcd have a quorum, and would go on as a second cluster: reset them first");
    }
    await this.#whileStopped(order, () => this.#data.restore(order.id, member, file));
  }

  async #othersHaveQuorum(peerUrl: string): Promise<boolean> {
    const members = await findMembers(listOf(this.settings["etcd.endpoints"]), this.tls);
    const voters = members?.filter(({ isLearner }) => !isLearner) ?? [];
    const gateway = new EtcdGateway({ endpoints: [], tls: this.tls });
    const others = voters.filter(({ peerUrls }) => !peerUrls.includes(peerUrl));
    const serving = await Promise.all(others.map((other) => gateway.isServing(other)));
    return 2 * serving.filter(Boolean).length > voters.length;
  }

  async #whileStopped(order: object, work: () => Promise<void>): Promise<void> {
    this.logger.warn({ order }, "stopping etcd to carry out an order");
    await this.#etcd?.stop();
    try {
      await work();
    } finally {
      this.start();
    }
  }
}
