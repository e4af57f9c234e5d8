import { TrawlError } from "../base/errors.js";
import { isMounted, type ClusterState, type IndexMetadata } from "./cluster-state.js";

export type BlockLevel = "read" | "write" | "metadata_read" | "metadata_write";

export interface Block {
  readonly setting: string;
  readonly id: number;
  readonly description: string;
  readonly levels: readonly BlockLevel[];
  readonly status: 403 | 429;
}

function block(setting: string, id: number, description: string, levels: BlockLevel[], status: 403 | 429 = 403): Block {
  return { setting, id, description, levels, status };
}

const ALLOW_DELETE = block(
  "index.blocks.read_only_allow_delete",
  12,
  "disk usage exceeded flood-stage watermark, index has read-only-allow-delete block",
  ["write"],
  429,
);

const WRITE = block("index.blocks.write", 8, "index write (api)", ["write"]);

export const INDEX_BLOCKS = [
  block("index.blocks.read_only", 5, "index read-only (api)", ["write", "metadata_write"]),
  block("index.blocks.read", 7, "index read (api)", ["read"]),
  WRITE,
  block("index.blocks.metadata", 9, "index metadata (api)", ["metadata_read", "metadata_write"]),
  ALLOW_DELETE,
];

export const READ_ONLY_CLUSTER = block("cluster.blocks.read_only", 6, "cluster read-only (api)", [
  "write",
  "metadata_write",
]);

export function hasBlock(index: IndexMetadata, block: Block): boolean {
  if (block === WRITE && isMounted(index)) return true;
  return index.settings[block.setting] === "true" || (block === ALLOW_DELETE && index.flooded === true);
}

/** Throws if the cluster or the index refuses this kind of request. */
export function checkBlocks(state: ClusterState, index: IndexMetadata, level: BlockLevel): void {
  checkClusterBlocks(state, level);
  if (index.following && level === "write") throw refusedByFollower(index, "write to");
  for (const candidate of INDEX_BLOCKS) {
    if (candidate.levels.includes(level) && hasBlock(index, candidate)) {
      throw blocked(candidate, `index [${index.name}] `);
    }
  }
}

export function refusedByFollower({ name, following }: IndexMetadata, what: string): TrawlError {
  const leader = `${following?.remote}:${following?.leaderIndex}`;
  return new TrawlError(
    403,
    "status_exception",
    `cannot ${what} [${name}], which follows [${leader}]; unfollow it first`,
  );
}

export function isReadOnly({ transientSettings, persistentSettings }: ClusterState): boolean {
  const { setting } = READ_ONLY_CLUSTER;
  return (transientSettings[setting] ?? persistentSettings[setting]) === "true";
}

export function checkClusterBlocks(state: ClusterState, level: BlockLevel): void {
  if (isReadOnly(state) && READ_ONLY_CLUSTER.levels.includes(level)) throw blocked(READ_ONLY_CLUSTER, "");
}

function blocked({ id, description, status }: Block, subject: string): TrawlError {
  const code = status === 403 ? "FORBIDDEN" : "TOO_MANY_REQUESTS";
  return new TrawlError(status, "cluster_block_exception", `${subject}blocked by: [${code}/${id}/${description}];`);
}
