import type { Transport } from "../../transport/transport.js";
import { notMaster } from "../master-actions.js";
import { MasterService } from "../master-service.js";
import type { Leadership } from "./leadership.js";
import { attend, join, leave, markStopping } from "./membership-actions.js";
import { markMemberStopping, removeMember } from "./node-changes.js";

/** Passes what is meant for the master to this node's leadership, while it has one. */
export class Office {
  readonly service: MasterService;
  #leadership: Leadership | undefined;

  constructor(transport: Transport) {
    this.service = new MasterService(transport);
    this.service.serve(markStopping, markMemberStopping);
    this.service.serve(leave, (state, member, context) => {
      if (member.id === state.masterNodeId) throw notMaster();
      return removeMember(state, member, context);
    });
    transport.handle(join, async (request) => {
      if (!this.established) throw notMaster();
      return this.established.join(request);
    });
    transport.handle(attend, (member) => this.#leadership?.attend(member) ?? "master_resigned");
    transport.onDisconnect((nodeId) => this.#leadership?.monitor.disconnected(nodeId));
  }

  get established(): Leadership | undefined {
    return this.service.leader && this.#leadership;
  }

  async enter(leadership: Leadership): Promise<void> {
    this.#leadership = leadership;
    await leadership.established;
    this.service.leader = leadership;
  }

  async vacate(): Promise<void> {
    const leadership = this.#leadership;
    this.#leadership = undefined;
    this.service.leader = undefined;
    await leadership?.stop();
  }
}
