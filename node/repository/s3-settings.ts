import { illegalArgument } from "../base/errors.js";
import type { Settings } from "../base/settings.js";
import { MIB, parseBytes, parseDuration } from "../base/units.js";
import { repositoryError } from "./blob-store.js";

/** Set on the node as `s3.client.NAME.*`; a repository may override them. */
const S3_CONNECTION_SETTINGS = [
  ...["endpoint", "protocol", "region", "path_style_access", "max_retries", "read_timeout"],
];

/** Only on the node: the cluster state is no place for a secret, and no request may choose which file is read. */
export const S3_CREDENTIAL_SETTINGS = [
  ...["access_key", "secret_key", "session_token", "access_key_file", "secret_key_file", "session_token_file"],
  ...["web_identity_token_file", "role_arn", "role_session_name", "sts_endpoint"],
];

const NO_CONDITIONAL_WRITES = "unsafely_incompatible_with_s3_conditional_writes";

export const S3_REPOSITORY_SETTINGS = [
  ...["bucket", "base_path", "client", "buffer_size", "storage_class", "server_side_encryption", "canned_acl"],
  NO_CONDITIONAL_WRITES,
  ...S3_CONNECTION_SETTINGS,
];

const MIN_PART_BYTES = 5 * MIB;
const MAX_PART_BYTES = 128 * MIB;

export interface S3Settings {
  readonly bucket: string;
  /** Empty, or it ends with a slash. */
  readonly prefix: string;
  readonly client: string;
  /** Without it, Amazon's for the region. */
  readonly endpoint: string | undefined;
  readonly region: string;
  readonly pathStyle: boolean;
  readonly maxRetries: number;
  readonly timeoutMillis: number;
  readonly partBytes: number;
  readonly storageClass: string | undefined;
  readonly cannedAcl: string | undefined;
  readonly encrypts: boolean;
  readonly hasConditionalWrites: boolean;
}

export function isS3ClientSetting(name: string): boolean {
  const key = /^s3\.client\.[\w-]+\.(\w+)$/.exec(name)?.[1] ?? "";
  return S3_CONNECTION_SETTINGS.includes(key) || S3_CREDENTIAL_SETTINGS.includes(key);
}

export function flag(settings: Settings, name: string): boolean | undefined {
  const value = settings[name]?.toString();
  if (value === undefined || value === "true" || value === "false")
    return value === undefined ? value : value === "true";
  throw illegalArgument(
    `Failed to parse value [${value}] for setting [${name}] as only [true] or [false] are allowed.`,
  );
}

export function readS3Settings(repository: string, own: Settings, nodeSettings: Settings): S3Settings {
  const refuse = (problem: string): never => {
    throw repositoryError(repository, problem, 400);
  };
  const client = String(own.client ?? "default");
  const inherited = S3_CONNECTION_SETTINGS.map((key) => [key, nodeSettings[`s3.client.${client}.${key}`]] as const);
  const settings: Settings = { ...Object.fromEntries(inherited), ...own };
  const text = (key: string): string | undefined => settings[key]?.toString() || undefined;

  const bucket = text("bucket") ?? refuse("No bucket defined for s3 repository");
  if (!/^[\w.-]{3,255}$/.test(bucket)) refuse(`[${bucket}] is not the name of a bucket`);
  const parts = (text("base_path") ?? "").split("/").filter((part) => part !== "");
  if (parts.some((part) => part === "." || part === "..")) refuse("[base_path] must not hold [.] or [..]");
  const [host, region] = [text("endpoint"), text("region")];
  if (!host && !region) refuse(`needs an [endpoint] or a [region], in its own settings or in [s3.client.${client}.*]`);
  if (region && !/^[a-z\d-]+$/i.test(region)) refuse(`[${region}] is not the name of a region`);
  const endpoint = host && (host.includes("://") ? host : `${text("protocol") ?? "https"}://${host}`);
  if (endpoint && !(/^https?:\/\/[^@?#]+$/.test(endpoint) && URL.canParse(endpoint))) {
    refuse("[endpoint] must be a host or an HTTP or HTTPS address, without credentials");
  }
  const partBytes = parseBytes(text("buffer_size") ?? "8mb", "buffer_size");
  if (partBytes < MIN_PART_BYTES || partBytes > MAX_PART_BYTES) refuse("[buffer_size] must be from 5mb to 128mb");
  const maxRetries = Number(text("max_retries") ?? 3);
  if (!Number.isInteger(maxRetries) || maxRetries < 0 || maxRetries > 100)
    refuse("[max_retries] must be from 0 to 100");
  const timeoutMillis = parseDuration(text("read_timeout") ?? "50s", "read_timeout");
  if (timeoutMillis < 1) refuse("[read_timeout] must be at least 1ms");
  return {
    bucket,
    prefix: parts.map((part) => `${part}/`).join(""),
    client,
    endpoint,
    // It is only signed with: compatible servers expect this one.
    region: region ?? "us-east-1",
    pathStyle: flag(settings, "path_style_access") ?? (endpoint !== undefined && !endpoint.includes(".amazonaws.com")),
    maxRetries,
    timeoutMillis,
    partBytes,
    storageClass: text("storage_class")?.toUpperCase(),
    cannedAcl: text("canned_acl"),
    encrypts: flag(settings, "server_side_encryption") ?? false,
    hasConditionalWrites: !flag(settings, NO_CONDITIONAL_WRITES),
  };
}
