import { own } from "../../base/json.js";
import type { Settings } from "../../base/settings.js";
import { matchesWildcard } from "../../base/wildcard.js";
import type { NodeInfo } from "../cluster-state.js";
import { settingList } from "../settings/setting-types.js";
import { tiersOf } from "./tiers.js";

/** All the settings under one of `require`, `include` and `exclude`. */
export interface NodeFilter {
  readonly kind: (typeof KINDS)[number];
  readonly setting: string;
  readonly conditions: readonly { readonly attribute: string; readonly pattern: string }[];
}

const KINDS = ["require", "include", "exclude"] as const;

/** Its host, and its transport address without the port. */
export function addressesOf({ transportAddress, host }: NodeInfo): string[] {
  return transportAddress ? [host, transportAddress.replace(/^\[|\]?:\d+$/g, "")] : [host];
}

const BUILT_IN_ATTRIBUTES = new Map<string, (node: NodeInfo) => readonly string[]>([
  ["_id", (node) => [node.id]],
  ["_name", (node) => [node.name]],
  ["_host", addressesOf],
  ["_ip", addressesOf],
  ["_host_ip", addressesOf],
  ["_publish_ip", addressesOf],
  ["_tier", tiersOf],
]);

export function readFilters(settings: Settings, level: "index" | "cluster"): NodeFilter[] {
  return KINDS.flatMap((kind) => {
    const setting = `${level}.routing.allocation.${kind}`;
    const conditions = Object.entries(settings).flatMap(([name, value]) => {
      const attribute = name.slice(setting.length + 1);
      if (!name.startsWith(`${setting}.`) || attribute === "_tier_preference") return [];
      return settingList(value).map((pattern) => ({ attribute, pattern }));
    });
    return conditions.length > 0 ? { kind, setting, conditions } : [];
  });
}

export function admits({ kind, conditions }: NodeFilter, node: NodeInfo): boolean {
  const holds = ({ attribute, pattern }: NodeFilter["conditions"][number]): boolean => {
    const values = BUILT_IN_ATTRIBUTES.get(attribute)?.(node) ?? [own(node.attributes, attribute)];
    return values.some((value) => value !== undefined && matchesWildcard(pattern, value));
  };
  return kind === "require" ? conditions.every(holds) : conditions.some(holds) === (kind === "include");
}

export function describeFilter({ setting, conditions }: NodeFilter): string {
  return `[${setting}] filters [${conditions.map(({ attribute, pattern }) => `${attribute}:"${pattern}"`).join(",")}]`;
}
