import type { Clock } from "../base/clock.js";
import type { Settings } from "../base/settings.js";
import { parseBytes } from "../base/units.js";
import { repositoryError, type BlobStore } from "./blob-store.js";
import { FsStore } from "./fs-store.js";
import { flag, readS3Settings, S3_CREDENTIAL_SETTINGS, S3_REPOSITORY_SETTINGS } from "./s3-settings.js";
import type { S3Host } from "./s3-store.js";

/** As a user has registered it. */
export interface RepositoryDefinition {
  readonly type: string;
  readonly settings: Settings;
}

export interface Repository {
  readonly name: string;
  readonly store: BlobStore;
  readonly clock: Clock;
  /** Random, and unique among all clusters. */
  readonly newId: () => string;
}

export interface RepositoryOptions {
  readonly isReadOnly: boolean;
  /** For each node. Zero or less is no limit. */
  readonly snapshotBytesPerSecond: number;
  readonly restoreBytesPerSecond: number;
}

interface StoreType {
  readonly settings: readonly string[];
  open(name: string, settings: Settings, host: S3Host): Promise<BlobStore>;
}

const STORE_TYPES = new Map<string, StoreType>([
  ["fs", { settings: ["location"], open: openFs }],
  ["s3", { settings: S3_REPOSITORY_SETTINGS, open: openS3 }],
]);

/** `compress` and `chunk_size` change nothing: records are always compressed, and a file is always one blob. */
const COMMON_SETTINGS = [
  "readonly",
  "max_snapshot_bytes_per_sec",
  "max_restore_bytes_per_sec",
  "compress",
  "chunk_size",
];

function openFs(name: string, { location }: Settings, { settings }: S3Host): Promise<BlobStore> {
  if (!location) throw repositoryError(name, "missing location", 400);
  const allowed = String(settings["path.repo"] ?? "").split(",");
  return FsStore.open(name, String(location), allowed.map((path) => path.trim()).filter(Boolean));
}

async function openS3(name: string, settings: Settings, host: S3Host): Promise<BlobStore> {
  const options = readS3Settings(name, settings, host.settings);
  const { S3Store } = await import("./s3-store.js");
  return new S3Store(name, options, host);
}

export function repositoryOptions({ settings }: RepositoryDefinition): RepositoryOptions {
  const rate = (key: string, fallback: string): number => parseBytes(String(settings[key] ?? fallback), key);
  return {
    isReadOnly: flag(settings, "readonly") ?? false,
    snapshotBytesPerSecond: rate("max_snapshot_bytes_per_sec", "40mb"),
    restoreBytesPerSecond: rate("max_restore_bytes_per_sec", "0"),
  };
}

/** Throws a 400 for a definition that this node cannot use. It does not reach the store yet. */
export async function openStore(name: string, definition: RepositoryDefinition, host: S3Host): Promise<BlobStore> {
  const type = STORE_TYPES.get(definition.type);
  if (!type) throw repositoryError(name, `repository type [${definition.type}] does not exist`, 400);
  for (const key of Object.keys(definition.settings)) {
    if (COMMON_SETTINGS.includes(key) || type.settings.includes(key)) continue;
    const hint = S3_CREDENTIAL_SETTINGS.includes(key) ? `: set [s3.client.default.${key}] on the nodes` : "";
    throw repositoryError(name, `unknown setting [${key}]${hint}`, 400);
  }
  repositoryOptions(definition);
  return type.open(name, definition.settings, host);
}
