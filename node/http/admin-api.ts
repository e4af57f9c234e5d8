/** The answers that the operator relies on. An operator works with nodes of other versions, so fields are only added. */

/** `GET /status` on the management port. It holds no secret, and is served whatever the state of the certificates. */
export interface NodeStatus {
  readonly node_id: string;
  readonly node_name: string;
  readonly version: string;
  /** The cluster that this volume belongs to; `null` until it has first joined one. */
  readonly cluster_uuid: string | null;
  /** The name of the elected master; `null` unless this process is a member and hears from it. */
  readonly master: string | null;
  /** What the next connection would use. Each is the SHA-256, in hex, of the PEM file's bytes. */
  readonly tls: {
    readonly certificate?: string;
    readonly authorities?: string;
    readonly http_certificate?: string;
  };
  /** On a master. */
  readonly etcd?: {
    /** The volume holds a member's log. */
    readonly has_data: boolean;
    /** The volume holds the permission to found. */
    readonly may_found: boolean;
    /** The digest of the authorities that the running member started with; `null` while none runs. */
    readonly authorities: string | null;
    /** The file names of the snapshots on this volume, oldest first. */
    readonly snapshots: readonly string[];
    /** The `id` of the last restore or reset that this volume has finished. */
    readonly restore_id: string | null;
  };
}

/** `/_cluster/masters` */
export interface Masters {
  readonly elected_master: string;
  readonly members: readonly {
    readonly id: string;
    readonly name: string;
    readonly peer_urls: readonly string[];
    readonly client_urls: readonly string[];
    readonly learner: boolean;
    readonly started: boolean;
    readonly serving: boolean;
  }[];
}

export interface Verdict {
  readonly decider: string;
  readonly decision: "YES" | "NO" | "THROTTLE";
  readonly explanation: string;
}

/** `GET /_cluster/nodes/{node}/_may_stop` */
export interface MayStop {
  readonly node_id: string;
  readonly node_name: string;
  readonly may_stop: boolean;
  readonly deciders: readonly Verdict[];
}

/** `/_cluster/nodes/{node}/_drain` */
export interface Drain {
  readonly node_id: string;
  readonly node_name: string;
  readonly status: "not_started" | "in_progress" | "stalled" | "complete";
  readonly shards_remaining: number;
  readonly shards_moving: number;
  readonly shards_blocked: number;
  readonly blocked: readonly {
    readonly index: string;
    readonly shard: number;
    readonly explanation: string;
    readonly deciders?: readonly Verdict[];
  }[];
}
