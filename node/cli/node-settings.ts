import { isIPv4 } from "node:net";
import { didYouMean } from "../base/did-you-mean.js";
import { illegalArgument } from "../base/errors.js";
import { MIB, parseBytes } from "../base/units.js";
import { CLUSTER_SETTINGS } from "../cluster/settings/cluster-settings.js";
import type { SettingValue } from "../cluster/settings/flat-settings.js";
import { boolean, integer, oneOf, scalar, type SettingType } from "../cluster/settings/setting-types.js";

interface NodeSetting {
  readonly type: SettingType;
  readonly fallback?: string;
  /** Why it has no effect. It is accepted with a warning, so that old configuration files still work. */
  readonly ignored?: string;
}

const ATTRIBUTE_PREFIX = "node.attr.";
// A body is held whole, and its documents pass through strings and 32-bit offsets.
const MAX_CONTENT_BYTES = 500 * MIB;

function text(accepts: (value: string) => boolean, requirement: string): SettingType {
  return scalar((value, name) => {
    if (!accepts(value)) throw illegalArgument(`setting [${name}] ${requirement}, but was [${value}]`);
  });
}

const nonEmpty = text((value) => value.trim() !== "", "must not be empty");
const loopback = text(
  (host) => ["localhost", "_local_", "::1"].includes(host) || (isIPv4(host) && host.startsWith("127.")),
  "must be a loopback address such as 127.0.0.1, because the node asks for no password",
);
const essentialRole = text((value) => value === "true", "must be true, because the only node holds every role");

const contentLength = scalar((value, name) => {
  const bytes = parseBytes(value, name);
  if (bytes < 1 || bytes > MAX_CONTENT_BYTES) throw illegalArgument(`setting [${name}] must be from 1b to 500mb`);
});

const roles: SettingType = (value, name) => {
  const given = String(value)
    .split(",")
    .map((role) => role.trim());
  const unknown = given.find((role) => !["master", "data", "ingest"].includes(role));
  if (unknown !== undefined) throw illegalArgument(`unknown role [${unknown}] in setting [${name}]`);
  if (!given.includes("master") || !given.includes("data")) {
    throw illegalArgument(`setting [${name}] must have [master] and [data], because the only node holds every role`);
  }
};

/** What a node can be given besides `node.attr.*` and the cluster settings. The names are Elasticsearch's. */
export const NODE_SETTINGS: ReadonlyMap<string, NodeSetting> = new Map(
  Object.entries({
    "cluster.name": { type: nonEmpty, fallback: "trawl" },
    "compatibility.version": { type: text((value) => /^\d+\.\d+\.\d+$/.test(value), "must be like 8.19.0") },
    "discovery.type": { type: oneOf("single-node") },
    "discovery.zen.minimum_master_nodes": { type: integer(-1), ignored: "quorums are worked out automatically" },
    "http.enabled": { type: boolean, fallback: "true" },
    "http.max_content_length": { type: contentLength, fallback: "100mb" },
    "http.port": { type: integer(0, 65_535), fallback: "9200" },
    "http.publish_host": { type: nonEmpty },
    "http.publish_port": { type: integer(1, 65_535) },
    "index.codec": { type: oneOf("default", "best_compression") },
    "logger.level": { type: oneOf("debug", "info", "warn", "error"), fallback: "info" },
    "network.host": { type: loopback, fallback: "127.0.0.1" },
    "node.data": { type: essentialRole },
    "node.ingest": { type: boolean, ignored: "there are no ingest pipelines" },
    "node.master": { type: essentialRole },
    "node.name": { type: nonEmpty, fallback: "trawl-0" },
    "node.processors": { type: integer(1, 1024) },
    "node.roles": { type: roles },
    "path.data": { type: nonEmpty, fallback: "data" },
  }),
);

const ALL_SETTINGS = new Map<string, NodeSetting>([...NODE_SETTINGS, ...Object.entries(CLUSTER_SETTINGS)]);

/** Throws an error that names the setting if it is unknown or its value does not suit it. */
export function checkNodeSetting(name: string, value: SettingValue): void {
  const isAttribute = name.startsWith(ATTRIBUTE_PREFIX) && name !== ATTRIBUTE_PREFIX;
  const type = isAttribute ? nonEmpty : ALL_SETTINGS.get(name)?.type;
  if (!type) throw illegalArgument(`unknown setting [${name}]${didYouMean(name, ALL_SETTINGS.keys())}`);
  type(value, name);
}
