import { illegalArgument } from "../../base/errors.js";
import type { Settings } from "../../base/settings.js";
import type { SettingValue } from "../../cluster/settings/flat-settings.js";

export const ATTRIBUTE_PREFIX = "node.attr.";
export const ATTRIBUTE_FILE_PREFIX = "node.attr_file.";

/** The roles that each accepted name stands for. Some are known only so that existing files work. */
const ROLES = new Map<string, readonly string[]>([
  ["master", ["master"]],
  ["cluster_manager", ["master"]],
  ...["data", "data_content", "data_hot", "data_warm", "data_cold", "data_frozen"].map(
    (role) => [role, [role]] as const,
  ),
  ["ingest", []],
  ["remote_cluster_client", []],
]);

/** A list from YAML, or from a command line: `a,b` or `[a, b]`. */
export function listOf(value: SettingValue | undefined): string[] {
  const items = typeof value === "string" ? value.replace(/^\[(.*)\]$/, "$1").split(",") : (value ?? []);
  return items.map((item) => item.trim()).filter((item) => item !== "");
}

export function parseRoles(value: SettingValue): string[] {
  const roles = listOf(value).flatMap((name) => {
    const meant = ROLES.get(name);
    if (meant) return meant;
    throw illegalArgument(
      `unknown role [${name}] in setting [node.roles]: there are [${[...ROLES.keys()].join(", ")}]`,
    );
  });
  return [...new Set(roles)].sort();
}

export function nodeRoles(settings: Settings): string[] {
  if ("node.roles" in settings) return parseRoles(settings["node.roles"]);
  return ["data", "master"].filter((role) => settings[`node.${role}`] !== "false");
}

export function holdsData(roles: readonly string[]): boolean {
  return roles.some((role) => role.startsWith("data"));
}

export function nodeAttributes(settings: Settings): Record<string, string> {
  return Object.fromEntries(
    Object.entries(settings)
      .filter(([name]) => name.startsWith(ATTRIBUTE_PREFIX))
      .map(([name, value]) => [name.slice(ATTRIBUTE_PREFIX.length), String(value)]),
  );
}
