/** What one member of etcd is asked about itself, and does to itself. */
import { EtcdConnection, type EtcdOptions } from "./etcd-connection.js";

export interface MemberCondition {
  readonly isLeader: boolean;
  readonly hasLeader: boolean;
  readonly revision: number;
  /** The database's file, which is what counts against the quota. */
  readonly sizeBytes: number;
  /** What would be left of it after defragmenting. */
  readonly usedBytes: number;
  /** Some member has passed the quota, so the whole cluster refuses writes. */
  readonly isOutOfSpace: boolean;
}

export interface MemberMaintenance {
  condition(): Promise<MemberCondition>;
  /** Drops the history before a revision, on every member. */
  compact(revision: number): Promise<void>;
  /** The member answers nothing meanwhile. */
  defragment(): Promise<void>;
  clearSpaceAlarms(): Promise<void>;
  close(): void;
}

interface StatusAnswer {
  readonly header: { readonly member_id: string; readonly revision: string };
  readonly leader?: string;
  readonly dbSize: string;
  readonly dbSizeInUse: string;
  readonly errors?: readonly string[];
}

const REQUEST_MILLIS = 2000;
const REWRITE_MILLIS = 120_000;

export function maintainMember(options: EtcdOptions): MemberMaintenance {
  const connection = new EtcdConnection(options);
  const alarm = (request: object): Promise<{ alarms?: { memberID: string; alarm: string }[] }> =>
    connection.post("maintenance/alarm", request, REQUEST_MILLIS);
  return {
    async condition() {
      const status = await connection.post<StatusAnswer>("maintenance/status", {}, REQUEST_MILLIS, false);
      return {
        isLeader: status.leader === status.header.member_id,
        hasLeader: status.leader !== undefined,
        revision: Number(status.header.revision),
        sizeBytes: Number(status.dbSize),
        usedBytes: Number(status.dbSizeInUse),
        isOutOfSpace: status.errors?.some((error) => error.includes("NOSPACE")) ?? false,
      };
    },
    async compact(revision) {
      try {
        await connection.post("kv/compaction", { revision, physical: true }, REWRITE_MILLIS);
      } catch (error) {
        if (!(error as Error).message.includes("has been compacted")) throw error;
      }
    },
    defragment: () => connection.post("maintenance/defragment", {}, REWRITE_MILLIS),
    async clearSpaceAlarms() {
      const { alarms = [] } = await alarm({ action: "GET" });
      for (const each of alarms) if (each.alarm === "NOSPACE") await alarm({ ...each, action: "DEACTIVATE" });
    },
    close: () => connection.close(),
  };
}
