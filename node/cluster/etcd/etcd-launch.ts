/** How a master's etcd member is started. The danger is an empty volume that founds a second cluster. */
import { MIB } from "../../base/units.js";
import type { EtcdMember } from "./etcd-members.js";

export interface EtcdPeer {
  readonly name: string;
  readonly peerUrl: string;
}

export interface EtcdSituation extends EtcdPeer {
  readonly clientUrl: string;
  /** What it binds, where that differs from what it advertises. etcd takes only IP addresses here. */
  readonly listenPeerUrl?: string;
  readonly listenClientUrl?: string;
  readonly dataDirectory: string;
  /** The size of its database beyond which etcd refuses writes. */
  readonly quotaBytes?: number;
  /** Serves and demands certificates, of clients and of peers. */
  readonly tls?: { readonly certificateFile: string; readonly keyFile: string; readonly authorityFile: string };
  /** Whether the data directory holds a member's log (`member/wal`). */
  readonly hasData: boolean;
  /** The members as another one lists them; nothing if none answered. */
  readonly members: readonly EtcdMember[] | undefined;
  /** The permission to found. `token` sets this cluster's ids apart; `founders` default to this member alone. */
  readonly founding?: { readonly token: string; readonly founders?: readonly EtcdPeer[] };
}

export type EtcdLaunch =
  | { readonly kind: "restart" | "found" | "join"; readonly reason: string; readonly flags: readonly string[] }
  | { readonly kind: "wait"; readonly reason: string };

const MAX_TRANSACTION_OPERATIONS = 10_000;
const MAX_REQUEST_BYTES = 10 * MIB;
/** Nothing reads history but a paged load, which takes seconds. */
const KEPT_REVISIONS = 1000;
/** etcd keeps this many log entries in memory, and ours are large. */
const ENTRIES_BETWEEN_SNAPSHOTS = 5000;

export function planEtcdLaunch(situation: EtcdSituation): EtcdLaunch {
  const { name, peerUrl, hasData, members, founding } = situation;
  const flags = commonFlags(situation);
  if (hasData) {
    // etcd ignores these once it has a log. Should the log turn out to be empty, they keep it from founding.
    return { kind: "restart", reason: "it has its data", flags: [...flags, ...initialFlags("existing", [situation])] };
  }
  if (members) {
    const own = members.find((member) => member.peerUrls.includes(peerUrl));
    if (!own) return { kind: "wait", reason: `[${peerUrl}] has not been added to the cluster` };
    if (own.clientUrls.length > 0) {
      return { kind: "wait", reason: `member [${own.id}] has lost its data: remove it, then add [${peerUrl}] again` };
    }
    const peers = members.flatMap((member) =>
      member.peerUrls.map((url) => ({ name: member === own ? name : member.name || member.id, peerUrl: url })),
    );
    const reason = `it was added as member [${own.id}]`;
    return { kind: "join", reason, flags: [...flags, ...initialFlags("existing", peers)] };
  }
  if (!founding) return { kind: "wait", reason: "no member answers, and this one has no permission to found" };
  const { token, founders = [situation] } = founding;
  return {
    kind: "found",
    reason: "no member answers, and this one has permission to found",
    flags: [...flags, ...initialFlags("new", founders), `--initial-cluster-token=${token}`],
  };
}

function initialFlags(state: "new" | "existing", peers: readonly EtcdPeer[]): string[] {
  const cluster = peers.map(({ name, peerUrl }) => `${name}=${peerUrl}`).join(",");
  return [`--initial-cluster-state=${state}`, `--initial-cluster=${cluster}`];
}

function commonFlags(situation: EtcdSituation): string[] {
  const { name, dataDirectory, peerUrl, clientUrl, listenPeerUrl, listenClientUrl, quotaBytes, tls } = situation;
  const certificates = (prefix: string): string[] =>
    tls
      ? [
          `--${prefix}cert-file=${tls.certificateFile}`,
          `--${prefix}key-file=${tls.keyFile}`,
          `--${prefix}trusted-ca-file=${tls.authorityFile}`,
          `--${prefix}client-cert-auth=true`,
        ]
      : [];
  return [
    `--name=${name}`,
    `--data-dir=${dataDirectory}`,
    `--listen-peer-urls=${listenPeerUrl ?? peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--listen-client-urls=${listenClientUrl ?? clientUrl}`,
    `--advertise-client-urls=${clientUrl}`,
    `--max-txn-ops=${MAX_TRANSACTION_OPERATIONS}`,
    `--max-request-bytes=${MAX_REQUEST_BYTES}`,
    ...(quotaBytes === undefined ? [] : [`--quota-backend-bytes=${quotaBytes}`]),
    "--auto-compaction-mode=revision",
    `--auto-compaction-retention=${KEPT_REVISIONS}`,
    `--snapshot-count=${ENTRIES_BETWEEN_SNAPSHOTS}`,
    // A member that returns from a partition then does not unseat the leader.
    "--pre-vote=true",
    "--logger=zap",
    ...certificates(""),
    ...certificates("peer-"),
  ];
}
