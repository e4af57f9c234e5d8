import { TrawlError } from "../../base/errors.js";
import type { ShardId } from "../../cluster/cluster-state.js";
import type { ShardWriter } from "../../engine/shard-writer.js";
import { termAt } from "../../engine/terms.js";
import { notPrimary, retryOnPrimary } from "../shard-errors.js";
import type { GroupHost } from "./group-host.js";
import type { GroupPlan } from "./group-plan.js";
import type { Append, Appended } from "./replica-actions.js";
import { ReplicationGroup } from "./replication-group.js";

/** An open copy on its write worker. It changes between primary and replica in place. */
export class HostedCopy {
  #group: ReplicationGroup | undefined;

  constructor(
    readonly shardId: ShardId,
    readonly allocationId: string,
    readonly writer: ShardWriter,
    private readonly host: GroupHost,
  ) {}

  get group(): ReplicationGroup {
    if (!this.#group) throw notPrimary(this.shardId);
    return this.#group;
  }

  /** The replicas that it is bringing into sync. */
  get recoveriesServed(): number {
    const plan = this.#group?.plan;
    return plan?.replicas.filter(({ allocationId }) => !plan.inSync.includes(allocationId)).length ?? 0;
  }

  /** Without a plan, the copy is a replica. */
  setPlan(plan: GroupPlan | undefined): void {
    if (plan && plan.primaryTerm === this.#group?.plan.primaryTerm) return this.#group.follow(plan);
    if (this.#group) {
      const reason = retryOnPrimary(this.shardId, "its term has ended");
      this.stopLeading(reason);
      this.writer.follow(reason);
    }
    if (plan && !this.writer.isStopped) this.#group = new ReplicationGroup(this.host, this.writer, plan);
  }

  stopLeading(reason: TrawlError): void {
    this.#group?.stop(reason);
    this.#group = undefined;
  }

  async append(
    { previousSeqNo, previousTerm, records, peers }: Append,
    refresh: boolean,
    isAlone: boolean,
  ): Promise<Appended> {
    const { writer } = this;
    const { storage } = writer;
    const isNext = storage.maxSeqNo === previousSeqNo && termAt(storage.terms, previousSeqNo) === previousTerm;
    if (!isNext || writer.primaryTerm !== undefined) {
      const reason = `the log ends at [${storage.maxSeqNo}], not at [${previousSeqNo}] of term [${previousTerm}]`;
      throw new TrawlError(409, "illegal_state_exception", reason);
    }
    writer.setPeers(peers);
    const appended = writer.append(records, isAlone);
    const { maxSeqNo } = storage;
    await appended;
    if (refresh) writer.refresh();
    // By now this copy may lead a later term, whose operations are not the sender's.
    return {
      maxSeqNo,
      localCheckpoint: Math.min(storage.localCheckpoint, maxSeqNo),
      hasSafeCommit: storage.hasSafeCommit,
    };
  }
}
