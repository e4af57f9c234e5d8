import { didYouMean } from "../../base/did-you-mean.js";
import { illegalArgument } from "../../base/errors.js";
import { MIB, parseBytes, parseDuration } from "../../base/units.js";
import { CLUSTER_SETTINGS } from "../../cluster/settings/cluster-settings.js";
import type { SettingValue } from "../../cluster/settings/flat-settings.js";
import { remoteNodeSettingType } from "../../cluster/settings/remote-settings.js";
import {
  boolean,
  byteSize,
  duration,
  integer,
  oneOf,
  scalar,
  type SettingType,
} from "../../cluster/settings/setting-types.js";
import { isS3ClientSetting } from "../../repository/s3-settings.js";
import { ATTRIBUTE_FILE_PREFIX, ATTRIBUTE_PREFIX, listOf, parseRoles } from "./node-roles.js";

interface NodeSetting {
  readonly type: SettingType;
  readonly fallback?: string;
  /** Why it has no effect. It is accepted with a warning, so that old configuration files still work. */
  readonly ignored?: string;
}

// A body is held whole, and its documents pass through strings and 32-bit offsets.
const MAX_CONTENT_BYTES = 500 * MIB;
const MAX_TIMEOUT_MILLIS = 24 * 3_600_000;

function text(accepts: (value: string) => boolean, requirement: string): SettingType {
  return scalar((value, name) => {
    if (!accepts(value)) throw illegalArgument(`setting [${name}] ${requirement}, but was [${value}]`);
  });
}

const nonEmpty = text((value) => value.trim() !== "", "must not be empty");
const port = (min: number): SettingType => integer(min, 65_535);
const isUrl = (value: string): boolean => /^https?:\/\/[^/@=]+:\d+$/.test(value) && URL.canParse(value);
const url = text(isUrl, "must be like http://127.0.0.1:2379");
const hostAndPort = text((value) => isUrl(`http://${value}`), "must be like 127.0.0.1:9300");
const namedUrl = text((value) => /^[\w.-]+=/.test(value) && isUrl(value.replace(/^[^=]+=/, "")), "must be NAME=URL");

function list(item: SettingType): SettingType {
  return (value, name) => listOf(value).forEach((each) => item(each, name));
}

const contentLength = scalar((value, name) => {
  const bytes = parseBytes(value, name);
  if (bytes < 1 || bytes > MAX_CONTENT_BYTES) throw illegalArgument(`setting [${name}] must be from 1b to 500mb`);
});

const etcdQuota = scalar((value, name) => {
  const bytes = parseBytes(value, name);
  if (bytes < MIB || bytes > 8192 * MIB) throw illegalArgument(`setting [${name}] must be from 1mb to 8gb`);
});

const timeout = scalar((value, name) => {
  const millis = parseDuration(value, name);
  if (!Number.isInteger(millis) || millis < 1 || millis > MAX_TIMEOUT_MILLIS) {
    throw illegalArgument(`setting [${name}] must be from 1ms to 24h`);
  }
});

const watchdogTimeout = scalar((value, name) => {
  if (parseDuration(value, name) < 1000) throw illegalArgument(`setting [${name}] must be at least 1s`);
});

/** What a node can be given besides `node.attr.*` and the cluster settings. The names are Elasticsearch's. */
export const NODE_SETTINGS: ReadonlyMap<string, NodeSetting> = new Map(
  Object.entries({
    "admin.port": { type: port(0) },
    "cluster.found": { type: nonEmpty },
    "cluster.name": { type: nonEmpty, fallback: "trawl" },
    "compatibility.version": { type: text((value) => /^\d+\.\d+\.\d+$/.test(value), "must be like 8.19.0") },
    "discovery.seed_hosts": { type: list(hostAndPort) },
    "discovery.type": { type: oneOf("single-node", "multi-node") },
    "discovery.zen.minimum_master_nodes": { type: integer(-1), ignored: "quorums are worked out automatically" },
    "etcd.client_url": { type: url },
    "etcd.data_dir": { type: nonEmpty },
    "etcd.endpoints": { type: list(url) },
    "etcd.founders": { type: list(namedUrl) },
    "etcd.listen_host": { type: nonEmpty },
    "etcd.peer_url": { type: url },
    "etcd.pidfile": { type: nonEmpty },
    "etcd.quota": { type: etcdQuota, fallback: "2gb" },
    "etcd.snapshots.interval": { type: duration, fallback: "1h" },
    "etcd.snapshots.keep": { type: integer(1, 1000), fallback: "24" },
    "http.allow_plaintext": { type: boolean },
    "http.enabled": { type: boolean, fallback: "true" },
    "http.host": { type: nonEmpty },
    "http.max_connections": { type: integer(1) },
    "http.max_content_length": { type: contentLength, fallback: "100mb" },
    "http.port": { type: port(0), fallback: "9200" },
    "http.publish_host": { type: nonEmpty },
    "http.publish_port": { type: port(1) },
    "http.read_timeout": { type: timeout, fallback: "30s" },
    "http.write_timeout": { type: timeout, fallback: "30s" },
    "http.ssl.certificate": { type: nonEmpty },
    "http.ssl.key": { type: nonEmpty },
    "index.codec": { type: oneOf("default", "best_compression") },
    "logger.level": { type: oneOf("debug", "info", "warn", "error"), fallback: "info" },
    "memory.limit": { type: scalar((value, name) => void parseBytes(value, name)) },
    "management.host": { type: nonEmpty },
    "management.port": { type: port(0) },
    "network.host": { type: nonEmpty, fallback: "127.0.0.1" },
    "network.publish_host": { type: nonEmpty },
    "node.busy_poll": { type: boolean, fallback: "true" },
    "node.data": { type: boolean },
    "node.host": { type: nonEmpty },
    "node.ingest": { type: boolean, ignored: "the node that receives a write runs its pipelines" },
    "node.master": { type: boolean },
    "node.name": { type: nonEmpty, fallback: "trawl-0" },
    "node.pidfile": { type: nonEmpty },
    "node.processors": { type: integer(1, 1024) },
    "node.roles": { type: parseRoles },
    "path.cache": { type: nonEmpty },
    "path.conf": { type: nonEmpty, fallback: "config" },
    "path.data": { type: list(nonEmpty), fallback: "data" },
    "path.repo": { type: list(nonEmpty) },
    "reindex.remote.whitelist": {
      type: list(
        text((value) => /^[^/@]*[^/@*:][^/@]*:[\d*]+$/.test(value), "must be like old.example.com:9200 or 10.0.0.*:*"),
      ),
    },
    "reindex.ssl.certificate_authorities": { type: nonEmpty },
    "security.admin.password_file": { type: nonEmpty },
    "shutdown.delay": { type: duration, fallback: "0s" },
    "transport.host": { type: nonEmpty },
    "transport.port": { type: port(0), fallback: "9300" },
    "transport.publish_host": { type: nonEmpty },
    "transport.publish_port": { type: port(1) },
    "transport.ssl.certificate": { type: nonEmpty },
    "transport.ssl.certificate_authorities": { type: nonEmpty },
    "transport.ssl.key": { type: nonEmpty },
    "transport.ssl.verification_mode": { type: oneOf("full", "certificate") },
    "watchdog.timeout": { type: watchdogTimeout, fallback: "2m" },
    "xpack.searchable.snapshot.shared_cache.size": { type: byteSize, fallback: "1gb" },
  }),
);

const ALL_SETTINGS = new Map<string, NodeSetting>([...NODE_SETTINGS, ...Object.entries(CLUSTER_SETTINGS)]);

/** Throws an error that names the setting if it is unknown or its value does not suit it. */
export function checkNodeSetting(name: string, value: SettingValue): void {
  const isAttribute = [ATTRIBUTE_PREFIX, ATTRIBUTE_FILE_PREFIX].some(
    (prefix) => name.startsWith(prefix) && name !== prefix,
  );
  const type =
    isAttribute || isS3ClientSetting(name) ? nonEmpty : (ALL_SETTINGS.get(name)?.type ?? remoteNodeSettingType(name));
  if (!type) throw illegalArgument(`unknown setting [${name}]${didYouMean(name, ALL_SETTINGS.keys())}`);
  type(value, name);
}
